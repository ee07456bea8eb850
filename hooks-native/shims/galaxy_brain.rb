# frozen_string_literal: true

# Runs at every start of an armed Ruby. The rest loads at the first raise.
module GalaxyBrainHook
  FOLDER = __dir__
  RAISES_KEPT = 8
  # Every frame's binding is kept for this many raises in a second; past that, only the raiser's.
  FULL_RAISES_PER_SECOND = 50
  STORM = 2000

  @raises = {}.compare_by_identity
  @stormed = []
  @second = @full = @attempts = 0

  class << self
    def arm
      locals = ENV.fetch('GB_LOCALS', '')
      @unlimited = !locals.empty?
      watch_raises unless off?(locals)
      TracePoint.new(:thread_begin) { begin_thread }.enable
      at_exit { safely { finish($!) } if ($! && !(SystemExit === $!)) || dead_threads? }
    end

    def off?(switch) = %w[0 false no off].include?(switch.strip.downcase)

    private

    def watch_raises
      TracePoint.new(:raise) do |point|
        # In a storm even the clock is too slow to ask at every raise, and only the last is kept.
        if (@full += 1) > STORM && @full & 255 != 0
          @stormed = [point.raised_exception, point.binding]
        else
          remember(point)
        end
      end.enable
    end

    def remember(point)
      error = point.raised_exception
      kept = (@raises[Thread.current] ||= [])
      kept.shift(2) if kept.size > RAISES_KEPT * 2
      kept << error << ((affordable? && !(ScriptError === error) && safely { stack }) || point.binding)
    end

    def affordable?
      second = Process.clock_gettime(Process::CLOCK_MONOTONIC, :second)
      @full = 0 if @unlimited || second != @second
      @second = second
      @full <= FULL_RAISES_PER_SECOND
    end

    def begin_thread
      @raises[Thread.current] = []
      @raises.keys.each { |thread| @raises.delete(thread) if thread.status == false }
      safely { bury_threads } if dead_threads?
    end

    def dead_threads? = @raises.keys.any? { |thread| thread.status.nil? }

    def safely
      Kernel.load(File.join(FOLDER, 'capture.rb')) if (@attempts += 1) == 1
      yield
    rescue StandardError, ScriptError, SystemStackError
      nil
    end
  end

  arm if ENV.fetch('GB_DISABLE', '').then { |switch| switch.strip.empty? || off?(switch) }
end
