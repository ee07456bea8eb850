import java.net.*;
import java.net.http.HttpRequest;
import java.util.*;

/**
 * Objects of real JVM libraries, each holding the secret {@code s()} and the innocent value {@code i()}.
 * The arguments are the two, reversed so that no other part of a record holds them. Nothing here connects anywhere.
 */
public class Objects {
    static final String ADDRESS = "https://api.example.invalid/v1";
    static String[] given;
    static int count;

    interface Case { void run() throws Exception; }
    interface Change<T> { void apply(T subject) throws Exception; }
    record Mail(String host, String smtpPass) {}

    static String s() { return new StringBuilder(given[0]).reverse().toString(); }
    static String i() { return new StringBuilder(given[1]).reverse().toString(); }
    static String dsn(String scheme) { return scheme + "://app:" + s() + "@db.example.invalid:5432/" + i(); }
    static <T> T with(T subject, Change<T> change) throws Exception { change.apply(subject); return subject; }
    static void hold(Object subject) { throw new IllegalStateException(); }

    /** Each case fails in a thread that bears its name. */
    static void check(String name, Case work) throws Exception {
        var thread = new Thread(() -> { try { work.run(); } catch (IllegalStateException held) { throw held; } catch (Exception fault) { fault.printStackTrace(); System.exit(1); } }, name);
        thread.setUncaughtExceptionHandler((dying, error) -> count += error instanceof IllegalStateException ? 1 : 1000);
        thread.start();
        thread.join();
    }

    public static void main(String[] words) throws Exception {
        given = words;
        check("URI", () -> hold(URI.create(dsn("postgres"))));
        check("URL", () -> hold(URI.create(dsn("https")).toURL()));
        check("HttpRequest", () -> hold(HttpRequest.newBuilder(URI.create(ADDRESS + "/" + i())).header("X-Api-Key", s()).build()));
        check("HttpCookie", () -> hold(with(new HttpCookie("sid", s()), it -> it.setDomain(i()))));
        check("PasswordAuthentication", () -> hold(new PasswordAuthentication(i(), s().toCharArray())));
        check("server Headers", () -> hold(with(new com.sun.net.httpserver.Headers(), it -> { it.add("Cookie", "sid=" + s()); it.add("X-Shop", i()); })));
        check("Properties", () -> hold(with(new Properties(), it -> it.putAll(Map.of("db.password", s(), "db.name", i())))));
        check("Properties as XML", () -> hold(with(new java.io.ByteArrayOutputStream(), out -> with(new Properties(), it -> it.putAll(Map.of("password", s(), "a", i()))).storeToXML(out, null)).toString()));
        check("ProcessBuilder", () -> hold(new ProcessBuilder("mysql", "-p" + s(), i())));
        check("SecretKeySpec", () -> hold(List.of(new javax.crypto.spec.SecretKeySpec(s().getBytes(), "AES"), i())));
        check("Map.Entry", () -> hold(List.of(Map.entry("Authorization", s()), Map.entry("X-Shop", i()))));
        check("record", () -> hold(new Mail(i(), s())));
        check("OkHttp Headers", () -> hold(okhttp3.Headers.of("X-Api-Key", s(), "X-Shop", i())));
        check("OkHttp Request", () -> hold(new okhttp3.Request.Builder().url(ADDRESS + "/" + i()).header("Authorization", "Token " + s()).build()));
        check("OkHttp HttpUrl", () -> hold(okhttp3.HttpUrl.get(dsn("https"))));
        check("OkHttp query", () -> hold(okhttp3.HttpUrl.get(ADDRESS + "?q=" + i() + "&api_key=" + s())));
        check("OkHttp FormBody", () -> hold(new okhttp3.FormBody.Builder().add("q", i()).add("password", s()).build()));
        check("OkHttp Cookie", () -> hold(new okhttp3.Cookie.Builder().name("sid").value(s()).domain(i()).build()));
        check("Apache HttpGet", () -> hold(with(new org.apache.hc.client5.http.classic.methods.HttpGet(ADDRESS + "/" + i()), it -> it.addHeader("X-Api-Key", s()))));
        check("Apache credentials", () -> hold(new org.apache.hc.client5.http.auth.UsernamePasswordCredentials(i(), s().toCharArray())));
        check("Apache URIBuilder", () -> hold(new org.apache.hc.core5.net.URIBuilder(ADDRESS).addParameter("token", s()).addParameter("q", i())));
        check("Apache StringEntity", () -> hold(new org.apache.hc.core5.http.io.entity.StringEntity("{\"client_secret\":\"" + s() + "\",\"q\":\"" + i() + "\"}")));
        check("Spring HttpHeaders", () -> hold(with(new org.springframework.http.HttpHeaders(), it -> { it.setBearerAuth(s()); it.add("X-Shop", i()); })));
        check("Spring RequestEntity", () -> hold(org.springframework.http.RequestEntity.post(URI.create(ADDRESS + "/" + i())).header("X-Api-Key", s()).body(Map.of("password", s()))));
        check("Spring UriComponents", () -> hold(org.springframework.web.util.UriComponentsBuilder.fromUriString(dsn("https")).build()));
        check("Spring ResponseCookie", () -> hold(org.springframework.http.ResponseCookie.from("sid", s()).domain(i()).build()));
        check("Spring property source", () -> hold(new org.springframework.core.env.MapPropertySource(i(), Map.of("spring.datasource.password", s()))));
        check("Netty headers", () -> hold(new io.netty.handler.codec.http.DefaultHttpHeaders().add("X-Shop", i()).add(io.netty.handler.codec.http.HttpHeaderNames.AUTHORIZATION, s()).entries()));
        check("Netty request", () -> hold(with(new io.netty.handler.codec.http.DefaultHttpRequest(io.netty.handler.codec.http.HttpVersion.HTTP_1_1, io.netty.handler.codec.http.HttpMethod.GET, "/" + i()), it -> it.headers().add("Cookie", "sid=" + s()))));
        check("Tomcat MimeHeaders", () -> hold(with(new org.apache.tomcat.util.http.MimeHeaders(), it -> { it.addValue("X-Api-Key").setString(s()); it.addValue("X-Shop").setString(i()); })));
        check("servlet Cookie", () -> hold(List.of(new jakarta.servlet.http.Cookie("JSESSIONID", s()), i())));
        check("HikariConfig", () -> hold(with(new com.zaxxer.hikari.HikariConfig(), it -> { it.setCatalog(i()); it.setPassword(s()); })));
        check("Hikari with Oracle", () -> hold(with(new com.zaxxer.hikari.HikariConfig(), it -> it.setJdbcUrl("jdbc:oracle:thin:scott/" + s() + "@//db:1521/" + i()))));
        check("PGSimpleDataSource", () -> hold(with(new org.postgresql.ds.PGSimpleDataSource(), it -> it.setUrl("jdbc:postgresql://db/" + i() + "?password=" + s()))));
        check("MongoDB ConnectionString", () -> hold(new com.mongodb.ConnectionString(dsn("mongodb"))));
        check("Jedis config", () -> hold(redis.clients.jedis.DefaultJedisClientConfig.builder().clientName(i()).password(s()).build()));
        check("AWS credentials", () -> hold(software.amazon.awssdk.auth.credentials.AwsSessionCredentials.builder().accessKeyId("id").secretAccessKey(s()).sessionToken(s() + "2").providerName(i()).build()));
        check("AWS request", () -> hold(software.amazon.awssdk.http.SdkHttpRequest.builder().uri(URI.create(ADDRESS + "/" + i())).method(software.amazon.awssdk.http.SdkHttpMethod.GET).putHeader("X-Amz-Security-Token", s()).build()));
        check("Jackson ObjectNode", () -> hold(new com.fasterxml.jackson.databind.ObjectMapper().createObjectNode().put("password", s()).put("q", i())));
        check("Gson text", () -> hold(new com.google.gson.Gson().toJson(List.of(Map.of("Name", "db_password", "Value", s()), Map.of("Name", "a", "Value", i())))));
        System.out.println(count);
    }
}
