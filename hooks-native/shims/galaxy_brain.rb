# frozen_string_literal: true

# Runs at every start of an armed Ruby. The rest loads at the first raise.
module GalaxyBrainHook
  FOLDER = __dir__
  RAISES_KEPT = 8
  # Every frame's binding is kept for this many raises in a second; past that, only the raiser's.
  FULL_RAISES_PER_SECOND = 50

  @raises = {}.compare_by_identity
  @second = @full = @attempts = 0

  class << self
    def arm
      locals = ENV.fetch('GB_LOCALS', '')
      @unlimited = !locals.empty?
      TracePoint.new(:raise) { |point| remember(point) }.enable unless off?(locals)
      TracePoint.new(:thread_begin) { begin_thread }.enable
      at_exit { safely { finish($!) } if ($! && !(SystemExit === $!)) || dead_threads? }
    end

    def off?(switch) = %w[0 false no off].include?(switch.strip.downcase)

    private

    def remember(point)
      error = point.raised_exception
      kept = (@raises[Thread.current] ||= [])
      kept.shift(2) if kept.size > RAISES_KEPT * 2
      kept << error << ((affordable? && !(ScriptError === error) && safely { stack }) || point.binding)
    end

    def affordable?
      return true if @unlimited || (@full += 1) <= FULL_RAISES_PER_SECOND
      # Even the clock is too slow to ask at every raise of a storm.
      return false unless @full < 4096 || (@full & 255).zero?

      second = Process.clock_gettime(Process::CLOCK_MONOTONIC, :second)
      @full = 0 if second != @second
      @second = second
      @full.zero?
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
