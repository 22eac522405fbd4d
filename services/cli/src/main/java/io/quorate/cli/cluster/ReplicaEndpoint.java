package io.quorate.cli.cluster;

import io.quorate.ReplicaStatus;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.TerminalText;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A replica's address as {@code HOST:PORT}, with brackets around an IPv6 host. The library checks that the host is
 * valid.
 */
public record ReplicaEndpoint(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[(.+)]|([^:]+)):(\\d{1,5})");

    public static ReplicaEndpoint parse(String text) {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            throw CommandFailure.invalid("'" + TerminalText.oneLine(text)
                    + "' is not HOST:PORT, such as db5.example.org:11040 or [::1]:11040.");
        }
        String host = Objects.requireNonNullElse(parts.group(1), parts.group(2));
        return new ReplicaEndpoint(host.toLowerCase(Locale.ROOT), Integer.parseInt(parts.group(3)));
    }

    public static ReplicaEndpoint of(ReplicaStatus replica) {
        return new ReplicaEndpoint(replica.host(), replica.port());
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
