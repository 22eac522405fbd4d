package io.quorate.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** What a replica answers on its port for HTTP. A status of 0 means that nothing listens. */
record Http(int status, String text) {
    static Http get(int replicaPort, String path) {
        try {
            HttpURLConnection connection =
                    (HttpURLConnection) URI.create("http://127.0.0.1:" + (replicaPort + 1) + path)
                            .toURL()
                            .openConnection(Proxy.NO_PROXY);
            int status = connection.getResponseCode();
            try (InputStream in = status == 200 ? connection.getInputStream() : connection.getErrorStream()) {
                return new Http(status, new String(in.readAllBytes(), UTF_8));
            }
        } catch (IOException e) {
            return new Http(0, e.toString());
        }
    }

    /** The sum of the samples whose lines start so. */
    double sum(String start) {
        return text.lines()
                .filter(line -> line.startsWith(start))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }
}
