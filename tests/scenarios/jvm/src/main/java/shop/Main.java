package shop;

import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.*;

/** Everyday ways in which a Java program fails and lives on. The argument names one. */
@SpringBootApplication
@RestController
public class Main {
    static String scenario;

    @GetMapping("/orders/{count}")
    int order(@PathVariable("count") int count) {
        return Cart.fail(count);
    }

    @ExceptionHandler
    ResponseEntity<String> refuse(IllegalStateException error) {
        if (!scenario.equals("handler")) throw error;
        return ResponseEntity.internalServerError().body("no");
    }

    static void serve() throws Exception {
        var application = new SpringApplication(Main.class);
        application.setDefaultProperties(Map.of(
            "server.port", 0, "server.address", "127.0.0.1", "spring.main.banner-mode", "off", "logging.pattern.console", "%level%n%nopex", "logging.level.root", "warn"));
        try (var context = application.run()) {
            for (var path : new String[] {"/orders/21?page=2", "/orders/absent"}) {
                var address = URI.create("http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path);
                System.out.println(((HttpURLConnection) address.toURL().openConnection()).getResponseCode());
            }
        }
    }

    public static void main(String[] words) throws Exception {
        switch (scenario = words[0]) {
            case "unhandled", "handler" -> serve();
            case "CompletableFuture" -> CompletableFuture.runAsync(() -> Cart.fail(21), ForkJoinPool.commonPool());
            case "ForkJoinPool" -> ForkJoinPool.commonPool().submit(() -> Cart.fail(21));
            default -> {
                try {
                    Cart.fail(21);
                } catch (RuntimeException error) {
                    if (scenario.equals("slf4j")) LoggerFactory.getLogger(Main.class).error("it failed", error);
                    else error.printStackTrace();
                }
            }
        }
        TimeUnit.MILLISECONDS.sleep(500);
    }
}
