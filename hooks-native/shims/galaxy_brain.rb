# frozen_string_literal: true

# Runs at every start of an armed Ruby, however old, so it keeps to the syntax of 2.0.
# The rest loads at the first raise.
module GalaxyBrainHook
  FOLDER = __dir__
  # Each thread that starts looks at this many others, in turn.
  THREADS_CHECKED = 8
  # The classes that tell what only they know, each with its method in signals.rb.
  ADAPTERS = { 'Logger' => :adapt_logger, 'RSpec::Core::Reporter' => :adapt_rspec, 'Minitest::Result' => :adapt_minitest }.freeze
  CLASS_NAME = Module.instance_method(:name)

  # The library raises one at each raise that the budget has room for, and catches it again: no interrupt
  # reaches a thread that is in this method. As a SystemExit it is left out of what `ruby -d` prints.
  class Carrier < SystemExit
    def backtrace
      GalaxyBrainHook.raised(@point.raised_exception)
      []
    end
  end

  @threads = {}.compare_by_identity

  class << self
    def arm
      return refuse('it needs CRuby 3.1 or later') unless supported?
      return refuse('its library did not load') unless load_library

      watch_raises(Carrier) unless off?(ENV.fetch('GB_LOCALS', ''))
      @sees_swallowed = ENV.fetch('GB_CAPTURE', '').strip.downcase != 'uncaught'
      TracePoint.new(:end) { |point| adapt(point.self) }.enable if @sees_swallowed
      TracePoint.new(:thread_begin) { begin_thread }.enable
      TracePoint.new(:thread_end) { @threads.delete(Thread.current) }.enable
      at_exit do
        error = $!
        safely { finish(error) } if (error && (!leaving?(error) || error.cause)) || @threads.keys.any? { |it| it.status.nil? }
      end
      log("armed Ruby #{RUBY_VERSION}\0")
    end

    def raised(error)
      # RubyGems raises a LoadError on its way to each gem.
      safely { copy_locals(error) } unless LoadError === error || leaving?(error)
    end

    def off?(switch)
      %w[0 false no off].include?(switch.strip.downcase)
    end

    private

    def adapt(definition)
      adapter = ADAPTERS[CLASS_NAME.bind_call(definition)]
      safely { __send__(adapter, definition) } if adapter
    end

    def supported?
      RUBY_ENGINE == 'ruby' && (RUBY_VERSION.split('.').map(&:to_i) <=> [3, 1]) >= 0
    end

    def load_library
      require = Kernel.private_method_defined?(:gem_original_require) ? :gem_original_require : :require
      __send__(require, File.join(FOLDER, "../native/libgalaxy_brain.#{RUBY_PLATFORM.include?('darwin') ? 'bundle' : 'so'}"))
    rescue LoadError
      false
    end

    def refuse(reason)
      return unless ENV.fetch('GB_DEBUG', '').count('/.') > 0

      line = "#{Time.now.utc.strftime('%FT%T.%L%:z')} #{Process.pid} ruby: it is not armed: #{reason}\n"
      File.open(ENV['GB_DEBUG'], 'a', 0o600) { |log| log.write(line) }
    rescue SystemCallError
      nil
    end

    def leaving?(error)
      SystemExit === error || SignalException === error
    end

    # Ruby tells nobody when a thread dies of an exception, so the dead are looked for.
    def begin_thread
      [@threads.size, THREADS_CHECKED].min.times do
        thread, = @threads.shift
        status = thread ? thread.status : false
        @threads[thread] = true if status
        safely { bury(thread) } if status.nil?
      end
      @threads[Thread.current] = true
    end

    # What another thread raises in this one, such as a timeout, waits, so that it is not taken for ours.
    def safely
      Thread.handle_interrupt(Object => :never) do
        begin
          load_rest
          yield
        rescue StandardError, ScriptError, SystemStackError => e
          log("the hook met #{e.class}\0")
        end
      end
    end

    def load_rest
      loader = (@loader ||= Thread.current)
      return if loader == :done
      return (Thread.pass while @loader != :done && loader.alive?) unless loader == Thread.current

      begin
        # `load` would raise the program's current error again.
        %w[values.rb capture.rb signals.rb].each { |file| RubyVM::InstructionSequence.compile_file(File.join(FOLDER, file)).eval }
      ensure
        @loader = :done
      end
    end
  end

  disabled = ENV.fetch('GB_DISABLE', '')
  arm if disabled.strip.empty? || off?(disabled)
end
