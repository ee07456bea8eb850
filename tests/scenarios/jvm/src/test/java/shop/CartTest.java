package shop;

import org.testng.annotations.Test;

public class CartTest {
    @Test(expectedExceptions = IllegalStateException.class)
    public void throwsAsItShould() {
        Cart.fail(1);
    }

    @Test
    public void printsAndPasses() {
        new IllegalStateException("expected").printStackTrace();
    }

    @Test
    public void totals() {
        Cart.fail(21);
    }
}
