package shop;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** A Spring Boot service whose controller fails with the request and its headers in hand. */
@SpringBootApplication
@RestController
public class Shop {
    static final Map<String, Double> RATES = Map.of("team", 8.5);

    @GetMapping("/{plan}")
    Map<String, Double> price(
            @PathVariable String plan, @RequestHeader Map<String, String> headers, HttpServletRequest request) {
        Double rate = RATES.get(plan);
        if (rate == null) throw new IllegalStateException("no rate for " + plan);
        return Map.of("price", rate);
    }

    public static void main(String[] words) {
        SpringApplication.run(Shop.class, "--server.address=127.0.0.1", "--server.port=" + words[0]);
    }
}
