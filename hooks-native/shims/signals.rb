# frozen_string_literal: true

# Errors that a program keeps to itself: logged, answered with 5xx, or failing a test.
# Each is heard by a TracePoint on one method, which adds no frame to any backtrace.
module GalaxyBrainHook
  LINES_KEPT = 20
  LONGEST_LINE = 2000
  MOST_HELD = 8
  MOST_REQUESTS = 32
  SEVERE = %w[ERROR FATAL].freeze
  # Where frameworks leave these in Rack's `env`.
  ERROR_KEYS = %w[sinatra.error action_dispatch.exception rack.exception].freeze
  ROUTE_KEYS = %w[sinatra.route action_dispatch.route_uri_pattern].freeze

  @lines = []
  @watched = {}
  # What each request has raised and logged, by its `env`, until it is answered.
  @serving = {}.compare_by_identity

  class << self
    private

    # `ADAPTERS` names these.
    def adapt_logger(logger)
      watch(logger, :format_message) { |scope| logged(scope.local_variable_get(:severity), scope.local_variable_get(:msg)) }
    end

    def adapt_rspec(reporter)
      watch(reporter, :example_started) { @held = [] }
      watch(reporter, :example_failed) do |scope|
        example = scope.local_variable_get(:example)
        test_failed(example.exception, example.full_description)
      end
    end

    def adapt_minitest(result)
      @held ||= []
      watch(result.singleton_class, :from) do |scope|
        test = scope.local_variable_get(:runnable)
        failure = test.failures.first
        failure = failure.error if Minitest::UnexpectedError === failure
        failure.nil? || Minitest::Skip === failure ? @held.clear : test_failed(failure, "#{Values.class_name(test)}##{test.name}")
      end
    end

    def watch(owner, name)
      trace(:call, owner, name) { |point| safely { yield point.binding } }
    end

    def trace(event, owner, name, &listener)
      return unless owner.method_defined?(name) || owner.private_method_defined?(name)

      target = owner.instance_method(name)
      return if @watched.key?(target.source_location) || target.source_location.nil?

      (@watched[target.source_location] = TracePoint.new(event, &listener)).enable(target:)
      log("watching #{name}\0")
    end

    def logged(severity, message)
      error = (Exception === message ? message : $!) if SEVERE.include?(severity)
      if error.nil? || leaving?(error)
        return String === message && @lines.push("#{severity} #{Values.ask(String, :[], message, 0, LONGEST_LINE)}").size > LINES_KEPT && @lines.shift
      end

      # Whether a request expected it depends on its answer.
      request = within_budget { request_on(*bindings([])) }
      request ? request[:logged] = error : swallowed(error, source: 'logging')
    end

    # The request that these frames serve. Its answer is what the outermost `call` returns.
    def request_on(locations, *scopes)
      scope, = scopes.zip(locations).reverse.find { |it, at| it && at.base_label == 'call' && env_in(it) }
      return unless scope

      owner = Values.ask(Kernel, :method, scope.receiver, :call).owner
      trace(:return, owner, :call) { |point| safely { answered(point.binding, point.return_value) } if awaited?(point.return_value) }
      @serving.shift if @serving.size >= MOST_REQUESTS
      @serving[env_in(scope)] ||= {}
    end

    def env_in(scope)
      env = scope.local_variable_get(:env) if scope.local_variable_defined?(:env)
      env if Hash === env && Values.ask(Hash, :key?, env, 'REQUEST_METHOD')
    end

    def awaited?(answer) = !@serving.empty? || (Array === answer && Integer === answer[0] && answer[0] >= 500)

    def answered(scope, answer)
      return unless (env = env_in(scope))

      seen = @serving.delete(env) || {}
      # With no answer, the error is on its way to the server.
      status = answer.nil? ? 500 : (answer[0] if Array === answer)
      return if !(Integer === status) || status.between?(400, 499)

      error = seen[:logged]
      error = [*env.values_at(*ERROR_KEYS), error, seen[:raised]].find { |it| Exception === it } if status >= 500
      swallowed(error, source: status >= 500 ? 'request' : 'logging', request: request_of(env, status)) if error
    end

    def request_of(env, status)
      method, mount, path, query = env.values_at('REQUEST_METHOD', 'SCRIPT_NAME', 'PATH_INFO', 'QUERY_STRING').map { |it| String === it ? it : '' }
      # Rails rewrites the path to that of its error page.
      path = [env['action_dispatch.original_path'], path].grep(String).first
      { method:, target: "#{mount}#{path}?#{query}", status:, route: env.values_at(*ROUTE_KEYS).grep(String).first&.split(' ', 2)&.last }
    end

    # In a test, it is a failure only if the test fails.
    def swallowed(error, **about)
      return report(error, **about) unless @held

      @held.shift if @held.push([error, about]).size > MOST_HELD
    end

    def test_failed(error, test)
      same, others = @held.slice!(0..).partition { |held, _| held.equal?(error) }
      others.each { |held, about| report(held, **about, test:) }
      report(error, source: 'test', test:, request: same.dig(0, 1, :request))
    end

    def report(error, source:, **about)
      return if @reported.key?(id_of(error))

      record(survived: true, budgeted: source != 'test') do |values|
        remember(@reported, error, true)
        draft(error, source, nil, values).merge(about)
      end
    end
  end
end
