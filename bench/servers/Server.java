import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executors;

/** A service whose failed requests are answered, and then also end a worker's thread. */
public class Server {
    static final Map<String, Double> RATES = Map.of("/team", 8.5);

    static byte[] price(String plan) {
        return ("{\"price\": " + RATES.get(plan).doubleValue() + "}").getBytes();
    }

    static void retry(String plan, Map<String, ?> headers) {
        price(plan);
    }

    public static void main(String[] words) throws Exception {
        var workers = Executors.newFixedThreadPool(1);
        var server = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(words[0])), 64);
        server.createContext("/", exchange -> {
            String plan = exchange.getRequestURI().getPath();
            try {
                byte[] body = price(plan);
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
            } catch (RuntimeException error) {
                exchange.sendResponseHeaders(500, -1);
                var headers = new HashMap<>(exchange.getRequestHeaders());
                workers.execute(() -> retry(plan, headers));
            } finally {
                exchange.close();
            }
        });
        server.start();
    }
}
