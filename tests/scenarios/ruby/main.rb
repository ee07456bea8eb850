# frozen_string_literal: true

# Everyday ways in which a Ruby program fails and lives on. The argument names one.
require 'logger'

def fail_with(count)
  doubled = count * 2
  raise ArgumentError, "too many: #{doubled.positive?}"
end

def visit(app)
  require 'rack/mock'
  ["/orders/21?page=2&token=#{'t3rc3s'.reverse}", '/absent'].each { |path| puts Rack::MockRequest.new(app).get(path).status }
end

class Bare
  def call(env)
    { '/orders/21' => method(:fail_with) }.fetch(env['PATH_INFO']).call(21)
  rescue StandardError => e
    [KeyError === e ? 404 : 500, {}, []]
  end
end

case ARGV[0]
when 'rack' then visit(Bare.new)
when 'sinatra'
  require 'sinatra/base'
  visit(Sinatra.new do
    set :environment, :production
    get('/orders/:count') { fail_with(params[:count].to_i) }
    error { 'no' }
  end)
when 'rails'
  require 'rails'
  require 'action_controller/railtie'
  class Shop < Rails::Application
    { eager_load: false, logger: ActiveSupport::Logger.new(StringIO.new), secret_key_base: 'x' * 64, hosts: nil }.each { |name, value| config.send("#{name}=", value) }
  end

  class OrdersController < ActionController::Base
    def show = fail_with(params[:count].to_i)
  end
  Shop.initialize!.routes.draw { get '/orders/:count', to: 'orders#show' }
  visit(Shop.instance)
when 'logger', 'abort'
  logger = Logger.new($stdout, formatter: ->(level, _, _, message) { "#{level} #{message}\n" })
  logger.info('order 7 has arrived')
  begin
    fail_with(21)
  rescue ArgumentError => e
    ARGV[0] == 'abort' ? abort(e.message) : logger.error("it failed: #{e.message}")
  end
when 'minitest'
  require 'minitest/autorun'
  class CartTest < Minitest::Test
    def test_raises_as_it_should = assert_raises(ArgumentError) { fail_with(1) }
    def test_later = skip
    def test_logs_and_passes = Logger.new(StringIO.new).error(RuntimeError.new)

    def test_totals
      doubled = 42
      assert_equal 43, doubled
    end
  end
  ARGV.clear
end
