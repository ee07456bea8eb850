# frozen_string_literal: true

module GalaxyBrainHook
  # Ruby's values, as core asks for them. Only the core classes' own methods are called, so none of the program's.
  class Values
    PLAIN = { NilClass => 'null', TrueClass => 'bool', FalseClass => 'bool', Float => 'float', Symbol => 'literal',
              Rational => 'literal', Time => 'literal', Regexp => 'literal' }.freeze
    SHIPPED = %w[BigDecimal Date DateTime Pathname].freeze

    def self.ask(owner, name, receiver, ...) = owner.instance_method(name).bind_call(receiver, ...)
    def self.class_name(value) = ask(Module, :name, ask(Kernel, :class, value)) || 'anonymous'

    def self.json(data)
      case data
      when Hash then "{#{data.compact.map { |key, value| "\"#{key}\":#{json(value)}" }.join(',')}}"
      when Array then "[#{data.map { |item| json(item) }.join(',')}]"
      when String
        text = data.encoding == Encoding::BINARY ? data.dup.force_encoding('UTF-8') : data
        "\"#{text.encode('UTF-8', invalid: :replace, undef: :replace).scrub.gsub(/["\\\x00-\x1f]/) { |it| format('\u%04x', it.ord) }}\""
      else data.to_s
      end
    end

    def initialize
      @values = []
      @handles = {}.compare_by_identity
    end

    def handle(value) = @handles[value] ||= @values.push(value).size - 1

    def fields(value)
      ask(Kernel, :instance_variables, value).map { |name| [name.to_s, handle(ask(Kernel, :instance_variable_get, value, name))] }
    end

    def variables(scope)
      scope.local_variables.map { |name| [name.to_s, handle(scope.local_variable_get(name))] } + fields(scope.receiver)
    end

    # Those that are loaded. Reading a deprecated one again would warn again.
    def constants(scope, names)
      names = names.grep(/\A[A-Z][A-Z0-9_]+\z/)
      return [] if names.empty? || Warning[:deprecated]

      nesting = scope.eval('::Module.nesting')
      owners = [*nesting, *ask(Module, :ancestors, nesting.first || Object), Object]
      names.filter_map do |name|
        owner = owners.find { |it| ask(Module, :const_defined?, it, name, false) }
        [name, handle(scope.eval(name))] if owner && !ask(Module, :autoload?, owner, name, false)
      end
    end

    # Core asks with a value's number, then how many items, keys and characters it wants.
    def answer(question)
      number, items, keys, chars = question.split.map(&:to_i)
      value = @values[number]
      type = Values.class_name(value)
      "#{Values.json({ type:, **(leaf(value, type, chars) || container(value, type, items, keys)) })}\0"
    rescue StandardError
      "\0"
    end

    private

    def ask(...) = Values.ask(...)

    def leaf(value, type, chars)
      owner, kind = PLAIN.find { |plain, _| plain === value }
      return { kind:, text: ask(owner, :inspect, value) } if owner
      return { kind: 'literal', text: "#{type}(#{value})" } if SHIPPED.include?(type)

      case value
      when Integer then value.bit_length > 2000 ? { kind: 'unavailable', text: 'huge integer' } : { kind: 'int', text: value.to_s }
      when String then { kind: 'string', text: ask(String, :[], value, 0, chars), length: ask(String, :size, value) }
      when Module then { kind: 'definition', text: ask(Module, :name, value) || 'anonymous' }
      when Proc, Method then { kind: 'definition', text: "#<#{type}>" }
      end
    end

    def container(value, type, items, keys)
      case value
      when Array then { kind: 'list', length: ask(Array, :size, value), items: ask(Array, :first, value, items).map { |it| handle(it) } }
      when Hash then { kind: 'map', length: ask(Hash, :size, value), entries: pairs(Hash, value, keys).map { |pair| pair.map { |it| handle(it) } } }
      when Struct then { kind: 'object', fields: pairs(Struct, value, keys).map { |name, it| [name.to_s, handle(it)] } }
      when Range then { kind: 'object', fields: %i[begin end].map { |name| [name.to_s, handle(ask(Range, name, value))] } }
      else type == 'Set' ? { kind: 'set', length: value.size, items: value.first(items).map { |it| handle(it) } } : { kind: 'object', fields: fields(value) }
      end
    end

    def pairs(owner, value, most)
      taken = []
      ask(owner, :each_pair, value) { |key, item| taken.size < most ? taken << [key, item] : break }
      taken
    end
  end
end
