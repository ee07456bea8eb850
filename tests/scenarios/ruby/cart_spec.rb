# frozen_string_literal: true

RSpec.describe 'cart' do
  it('raises as it should') { expect { Integer('x') }.to raise_error(ArgumentError) }

  it 'is known to fail' do
    pending
    raise 'not yet'
  end

  it 'totals' do
    doubled = 42
    expect(doubled).to eq(43)
  end
end
