package io.quorate.settings;

import io.quorate.ConfigurationException;
import io.quorate.text.UntrustedText;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A host and a port. In the settings {@code listen} and {@code http.listen}, an empty host or a port of 0 stands for
 * the default.
 */
public record NetworkAddress(String host, int port) {
    public static final String LOOPBACK = "127.0.0.1";

    private static final Pattern HOST =
            Pattern.compile("[A-Za-z0-9_][A-Za-z0-9._-]*|[0-9A-Fa-f]*:[0-9A-Fa-f]*:[0-9A-Fa-f:.]*(%[\\w.-]+)?");
    private static final Pattern FORM = Pattern.compile("(?:\\[(.+)]|([^:]*))(?::(\\d{1,5}))?");

    /** Whether the text has the form of a host name or an IP address. */
    public static boolean isHost(String text) {
        return text.length() <= 253 && HOST.matcher(text).matches();
    }

    public static boolean isPort(int number) {
        return number >= 1 && number <= 65_535;
    }

    /**
     * Checks and normalises the address at which others are to reach a replica. A wildcard such as 0.0.0.0 is refused,
     * because nobody can connect to it.
     */
    public static NetworkAddress advertised(int id, String host, int port) {
        String bare = host.strip().replaceFirst("^\\[(.*)]$", "$1");
        if (!isHost(bare) || bare.matches("[0.]+|[0:]+")) {
            throw new ConfigurationException("Replica " + id + " cannot be reached at '" + UntrustedText.printable(host)
                    + "'; give a host name or an IP address, without a port.");
        }
        if (!isPort(port)) {
            throw new ConfigurationException("Replica " + id + "'s port " + port + " is not from 1 to 65535.");
        }
        return new NetworkAddress(bare.toLowerCase(Locale.ROOT), port);
    }

    static NetworkAddress parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (parts.matches()) {
            String host = parts.group(1) == null ? parts.group(2) : parts.group(1);
            int port = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
            boolean portFits = parts.group(3) == null || isPort(port);
            if (portFits && (host.isEmpty() || isHost(host)) && !host.matches("\\d+")) {
                return new NetworkAddress(host, port);
            }
        }
        throw new IllegalArgumentException("expected HOST:PORT, HOST or :PORT, such as 0.0.0.0:11000 or [::1]:11000");
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
