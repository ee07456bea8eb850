package shop;

public class Cart {
    public static int fail(int count) {
        int doubled = count * 2;
        throw new IllegalStateException("too many");
    }
}
