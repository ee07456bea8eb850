# frozen_string_literal: true

# Describes a failure in core's protocol for shims. Locals are copied at the raise: a binding would keep them alive.
module GalaxyBrainHook
  MOST_CAUSES = 10
  ERRORS_REMEMBERED = 1000
  OWN_FRAMES_COPIED = 24
  # A message may quote the secrets of the library frames nearest to it.
  INNERMOST_FRAMES_COPIED = 8

  # All by an error's id, which Ruby never gives out again.
  @copies = {}
  @buried = {}
  @reported = {}

  class << self
    def finish(error)
      @threads.keys.each { |thread| bury(thread) if thread.status.nil? }
      error, source = gave_up?(error) ? [Values.ask(Exception, :cause, error), 'exit'] : [error, 'at_exit']
      return if error.nil? || leaving?(error) || @buried.key?(id_of(error))
      return turn_fatal("#{site(describe(error, Values.new, MOST_CAUSES))}\0", "#{source}\0") if @reported.key?(id_of(error))

      record(survived: false) { |values| draft(error, source, 'main', values) }
    end

    private

    # The project has asked for a failing exit, as `abort error.message` does.
    def gave_up?(request)
      SystemExit === request && !request.success? && frames(request).first&.fetch(:is_library) == false
    end

    def copy_locals(error)
      return if @copies.key?(id_of(error))

      values = Values.new
      live = bindings([])
      request_on(*live)&.store(:raised, error) if @sees_swallowed
      places = stack(*live)
      frames = places.map { |file, line, scope| { file:, line:, is_library: library?(file), variables: values.variables(scope) } }
      if (own = frames.index { |frame| !frame[:is_library] })
        file, line, scope = places[own]
        frames[own][:outer] = values.constants(scope, (names_at("#{file}\0", line) || '').split)
      end
      number = copy("#{Values.json(frames)}\0") { |question| values.answer(question) }
      remember(@copies, error, [number, frames.map { |frame| frame.values_at(:file, :line) }]) if number
    end

    # The path, line and binding of the frames that are worth reading, innermost first.
    def stack(locations, *scopes)
      all = scopes.zip(locations).filter_map { |scope, at| [at.path, at.lineno, scope] if scope && at.path && !at.path.start_with?(FOLDER) }
      all.shift(INNERMOST_FRAMES_COPIED) + all.reject { |file, _, _| library?(file) }.first(OWN_FRAMES_COPIED)
    end

    def id_of(error) = Values.ask(BasicObject, :__id__, error)

    def remember(table, error, entry)
      table.shift if table.size >= ERRORS_REMEMBERED
      table[id_of(error)] = entry
    end

    def bury(thread)
      return unless thread.report_on_exception

      record(survived: true) do |values|
        error = cause_of_death(thread)
        remember(@buried, error, true)
        draft(error, 'thread', thread.name || 'unnamed', values)
      end
    end

    def cause_of_death(thread)
      thread.join
    rescue Exception => e
      e
    end

    def record(survived:, budgeted: survived)
      values = Values.new
      draft = budgeted ? within_budget { yield values } : yield(values)
      return unless draft

      store("#{site(draft[:thrown])}#{draft[:test]}\0", "#{Values.json({ **draft, survived: })}\0") { |question| values.answer(question) }
    end

    def site(thrown) = thrown && [thrown[:type], thrown[:frames].map { |frame| frame.values_at(:file, :line) }, site(thrown[:cause])]

    def draft(error, source, thread, values)
      thrown = describe(error, values, MOST_CAUSES)
      { language: 'ruby', source:, thread:, thrown:, log: @lines,
        values_missing: (why_missing unless thrown[:frames].any? { |frame| frame[:copied] && !frame[:is_library] }),
        process: { argv: [$PROGRAM_NAME, *ARGV].grep(String), runtime: "ruby #{RUBY_VERSION}" } }
    end

    def why_missing
      return 'GB_LOCALS=0 turns them off' if off?(ENV.fetch('GB_LOCALS', ''))

      'they were not copied at the raise: it was a LoadError, or the hook had spent its time budget, which GB_LOCALS=1 lifts'
    end

    def describe(error, values, causes_left)
      cause = Values.ask(Exception, :cause, error)
      { type: Values.class_name(error), message: message(error), fields: values.fields(error), frames: frames(error),
        cause: (describe(cause, values, causes_left - 1) if cause && causes_left.positive?) }
    end

    def message(error)
      name = Values.ask(NameError, :name, error) if NameError === error
      receiver = Values.ask(NameError, :receiver, error) if name && !name.match?(/\A[[:upper:]]/)
      return Values.ask(Exception, :to_s, error)[0, 5000] if named_by_ruby?(receiver)

      "undefined #{'local variable or ' unless NoMethodError === error}method `#{name}' for an instance of #{Values.class_name(receiver)}"
    rescue ArgumentError
      Values.ask(Exception, :to_s, error)
    end

    # To word a missing name, Ruby calls the receiver's `inspect`, or since 3.3 its class's `name`.
    def named_by_ruby?(receiver)
      case receiver
      when nil, true, false, Integer, Float, Symbol then true
      else
        named = Module === receiver ? receiver : Values.ask(Kernel, :class, receiver)
        (RUBY_VERSION >= '3.3' || Module === receiver) && Values.ask(Kernel, :method, named, :name).owner == Module &&
          (RUBY_VERSION >= '3.3' || Values.ask(Kernel, :method, named, :inspect).owner == Module)
      end
    end

    def frames(error)
      number, copied = @copies[id_of(error)]
      unmatched = number && copied?(number) ? copied.each_with_index.to_a : []
      places = Values.ask(Exception, :backtrace, error).to_a.first(200).filter_map { |it| /\A(.+?):(\d+):in [`'](.*)'\z/.match(it) }
      # A method written in C is listed at the line of its caller.
      places.chunk { |place| [place[1], place[2].to_i] }.map do |(file, line), same_line|
        found = unmatched.index { |place, _| place == [file, line] }
        { file:, line:, function: same_line.last[3], is_library: library?(file),
          copied: ([number, unmatched.shift(found + 1).last.last] if found) }
      end
    end

    def library?(file) = file.start_with?('<internal:') || file.match?(%r{/(gems|lib/ruby|vendor/bundle)/})
  end
end
