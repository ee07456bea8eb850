# frozen_string_literal: true

# Describes a failure in core's protocol for shims.
module GalaxyBrainHook
  REQUIRE = Kernel.private_method_defined?(:gem_original_require) ? :gem_original_require : :require
  __send__(REQUIRE, File.join(FOLDER, "../native/libgalaxy_brain.#{RUBY_PLATFORM.include?('darwin') ? 'bundle' : 'so'}"))
  Kernel.load(File.join(FOLDER, 'values.rb'))
  MOST_CAUSES = 10

  class << self
    def finish(error)
      bury_threads
      return if error.nil? || SystemExit === error || SignalException === error || @last_buried.equal?(error)

      record(error, Thread.current, survived: false)
    end

    # Ruby tells nobody when a thread dies of an exception, so the dead are looked for now and then.
    def bury_threads
      @raises.keys.select { |thread| thread.status.nil? }.each do |thread|
        thread.join
      rescue Exception => e
        record(@last_buried = e, thread, survived: true) if thread.report_on_exception
      ensure
        @raises.delete(thread)
      end
    end

    # Each frame's path, line and binding, innermost first.
    def stack
      locations, *scopes = bindings([])
      scopes.zip(locations).filter_map { |scope, at| [at.path, at.lineno, scope] if scope && !at.path.to_s.start_with?(FOLDER) }
    end

    private

    def record(error, thread, survived:)
      values = Values.new
      thrown = describe(error, [*@raises[thread], *@raises.values.flatten(1), *@stormed], values, MOST_CAUSES)
      draft = { language: 'ruby', source: survived ? 'thread' : 'at_exit', survived:, thrown:,
                thread: survived ? thread.name || 'unnamed' : 'main',
                values_missing: (why_missing unless thrown[:frames].any? { |frame| frame[:variables] && !frame[:is_library] }),
                process: { argv: [$PROGRAM_NAME, *ARGV].grep(String), runtime: "ruby #{RUBY_VERSION}" } }
      site = thrown[:frames].first(8).map { |frame| frame.values_at(:file, :line) }
      store("#{thrown[:type]} #{site}\0", "#{Values.json(draft)}\0") do |question|
        "#{Values.json(values.read(*question.split.map(&:to_i)))}\0"
      end
    end

    def why_missing
      off?(ENV.fetch('GB_LOCALS', '')) ? 'GB_LOCALS=0 turns them off' : 'earlier raises spent the budget; GB_LOCALS=1 lifts it'
    end

    def describe(error, raises, values, causes_left)
      _, kept = raises.each_slice(2).find { |raised, _| raised.equal?(error) }
      cause = Values.ask(Exception, :cause, error)
      { type: Values.class_name(error), message: message(error), fields: values.fields(error),
        frames: frames(error, Binding === kept ? [[*kept.source_location, kept]] : [*kept], values),
        cause: (describe(cause, raises, values, causes_left - 1) if cause && causes_left.positive?) }
    end

    # Ruby's own message for a missing name calls the receiver's `inspect`.
    def message(error)
      name = Values.ask(NameError, :name, error) if NameError === error
      return Values.ask(Exception, :to_s, error)[0, 5000] unless name

      "undefined name `#{name}' for #{Values.class_name(Values.ask(NameError, :receiver, error))}"
    rescue ArgumentError
      Values.ask(Exception, :to_s, error)
    end

    def frames(error, scopes, values)
      places = Values.ask(Exception, :backtrace, error).to_a.first(200).filter_map { |it| /\A(.+?):(\d+):in [`'](.*)'\z/.match(it) }
      places.chunk { |place| place[1, 2] }.map do |(file, line), same_line|
        # A method written in C is listed at the line of its caller.
        found = scopes.index { |path, number, _| path == file && (number == line.to_i || scopes.size == 1) }
        scope = scopes.shift(found + 1).last.last if found
        { file:, line: line.to_i, function: same_line.last[3], is_library: library?(file),
          variables: (values.variables(scope) if scope) }
      end
    end

    def library?(file) = file.start_with?('<internal:') || file.match?(%r{/(gems|lib/ruby|vendor/bundle)/})
  end
end
