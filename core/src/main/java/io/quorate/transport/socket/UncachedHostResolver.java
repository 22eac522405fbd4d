package io.quorate.transport.socket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Resolves host names without being misled by the JVM's cache. The JVM remembers an answer for 30 s and a failure for
 * 10 s, which is long enough for several replicas to move. Only JVM-wide properties change that, and a library must
 * leave those to the application.
 *
 * <p>So the hosts file is read directly, and any other name is looked up in a changing mix of upper and lower case. The
 * JVM's cache treats these spellings as different names and DNS does not. The query therefore reaches the system's own
 * resolver, with all its configuration.
 */
final class UncachedHostResolver implements NetworkPlatform.Resolver {
    /**
     * Each spelling is used for at least this long, so that lookups close together share one query to the name server.
     */
    private static final long SHORTEST_SPELLING_MILLIS = 100;

    /** The least time before a spelling is used again. By then the JVM has forgotten its answer. */
    private static final long ROUND_MILLIS = 32_000;

    /** Bounds the spellings of one name, for a JVM that has been told to remember answers for ever. */
    private static final int MOST_LETTERS = 12;

    private final Path hostsFile;
    private final NetworkPlatform.Resolver jvm;
    private final LongSupplier clockMillis;

    UncachedHostResolver(Path hostsFile, NetworkPlatform.Resolver jvm, LongSupplier clockMillis) {
        this.hostsFile = hostsFile;
        this.jvm = jvm;
        this.clockMillis = clockMillis;
    }

    static UncachedHostResolver ofSystem() {
        Path hostsFile = Path.of(System.getProperty("jdk.net.hosts.file", "/etc/hosts"));
        return new UncachedHostResolver(hostsFile, InetAddress::getAllByName, IoLoop::nowMillis);
    }

    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
        if (NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host)) {
            return jvm.resolve(host);
        }
        List<InetAddress> listed = inHostsFile(host);
        List<InetAddress> fresh = listed.isEmpty() ? ask(spelling(host)) : listed;
        if (fresh.isEmpty()) {
            // A resolver that an embedder has installed may know the name only as it is written.
            return jvm.resolve(host);
        }
        // While the JVM's own answer is still right it is kept, since it is in the order that the JVM's settings ask.
        List<InetAddress> remembered = listed.isEmpty() ? fresh : ask(host);
        return (!remembered.isEmpty() && fresh.containsAll(remembered) ? remembered : fresh)
                .toArray(InetAddress[]::new);
    }

    private List<InetAddress> ask(String name) {
        try {
            return List.of(jvm.resolve(name));
        } catch (UnknownHostException e) {
            return List.of();
        }
    }

    /** Returns the spelling to use now. A name with few letters has few spellings, so each is used for longer. */
    private String spelling(String host) {
        char[] name = host.toCharArray();
        int[] letters = IntStream.range(0, name.length)
                .filter(i -> name[i] < 128 && Character.isLetter(name[i]))
                .limit(MOST_LETTERS)
                .toArray();
        // The written spelling is left out, since anything else in the JVM may have had it remembered.
        int spellings = Math.max(1, (1 << letters.length) - 1);
        long periodMillis = Math.max(SHORTEST_SPELLING_MILLIS, ROUND_MILLIS / spellings);
        int flipped = 1 + Math.floorMod(Math.floorDiv(clockMillis.getAsLong(), periodMillis), spellings);
        for (int bit = 0; bit < letters.length; bit++) {
            if ((flipped >> bit & 1) != 0) {
                char letter = name[letters[bit]];
                name[letters[bit]] =
                        Character.isLowerCase(letter) ? Character.toUpperCase(letter) : Character.toLowerCase(letter);
            }
        }
        return new String(name);
    }

    /** IPv4 addresses come first, as they do by the JVM's default. A file that cannot be read lists nothing. */
    private List<InetAddress> inHostsFile(String host) {
        try (Stream<String> lines = Files.lines(hostsFile, ISO_8859_1)) {
            return lines.map(line -> line.split("#", 2)[0].strip().split("\\s+", -1))
                    .filter(words -> Arrays.stream(words).skip(1).anyMatch(host::equalsIgnoreCase))
                    .map(words -> NetUtil.createInetAddressFromIpAddressString(words[0]))
                    .filter(Objects::nonNull)
                    .sorted(Comparator.comparingInt(address -> address.getAddress().length))
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            return List.of();
        }
    }
}
