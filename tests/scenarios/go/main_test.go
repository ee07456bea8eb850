package main

import "testing"

func TestLogs(t *testing.T) { t.Log("all is well") }

func TestError(t *testing.T) {
	doubled := 42
	t.Errorf("got %d, want 43", doubled)
}

func TestFatal(t *testing.T) {
	t.Run("part", func(t *testing.T) {
		doubled := 42
		t.Fatal("too many:", doubled)
	})
}

func TestPanic(t *testing.T) { fail(21) }
