cat >Shop.java <<'END'
public class Shop {
    static int share(int total, int guests) {
        return total / guests;
    }

    public static void main(String[] arguments) {
        share(120, arguments.length);
    }
}
END
git init --quiet && javac -g Shop.java
