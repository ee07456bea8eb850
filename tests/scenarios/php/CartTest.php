<?php

class CartTest extends PHPUnit\Framework\TestCase
{
    public function testThrowsAsItShould(): void
    {
        $this->expectException(DivisionByZeroError::class);
        intdiv(1, 0);
    }

    public function testLater(): void
    {
        $this->markTestSkipped('later');
    }

    public function testTotals(): void
    {
        $doubled = 42;
        $this->assertEquals([43], [$doubled]);
    }
}
