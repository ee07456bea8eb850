import java.util.HashMap;
import java.util.Map;

public class Main {
    static final Map<String, Integer> RATES = new HashMap<>();

    static int price(String plan) {
        return RATES.get(plan);
    }

    public static void main(String[] arguments) {
        System.out.println("pricing");
        price("gold");
    }
}
