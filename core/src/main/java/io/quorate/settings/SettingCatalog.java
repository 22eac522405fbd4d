package io.quorate.settings;

import static io.quorate.host.ReplicaSettings.DEFAULTS;
import static io.quorate.settings.Setting.Scope.BOTH;
import static io.quorate.settings.Setting.Scope.CLIENT;
import static io.quorate.settings.Setting.Scope.REPLICA;

import io.quorate.ConfigurationException;
import io.quorate.host.ReplicaSettings;
import io.quorate.protocol.limits.ProtocolLimits;
import io.quorate.text.QuantityParser;
import io.quorate.text.UntrustedText;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Defines the library's settings, each with its syntax, range and default, and looks settings up by name. A service's
 * own settings are not defined here: {@link ServiceSettings} adds them.
 */
public final class SettingCatalog {
    public static final Setting<LogMode> LOG_MODE = new Setting<>(
            "log.mode",
            REPLICA,
            text -> LogMode.valueOf(oneOf(text, "sync", "unsynced", "memory").toUpperCase(Locale.ROOT)),
            LogMode.SYNC);
    public static final Setting<Path> LOG_DIR =
            new Setting<>("log.dir", REPLICA, SettingCatalog::path, Path.of("data", "log"));
    public static final Setting<Path> CHECKPOINT_DIR =
            new Setting<>("checkpoint.dir", REPLICA, SettingCatalog::path, Path.of("data", "checkpoints"));
    static final Setting<Long> CHECKPOINT_PERIOD = new Setting<>(
            "checkpoint.period",
            REPLICA,
            QuantityParser.COUNT.between("1", "1_000_000_000_000"),
            DEFAULTS.checkpointing().periodRequests());
    static final Setting<Long> CHECKPOINT_PERIOD_BYTES = new Setting<>(
            "checkpoint.period-bytes",
            REPLICA,
            text -> text.equalsIgnoreCase("auto")
                    ? ReplicaSettings.Checkpointing.AUTO
                    : QuantityParser.BYTES.between("1KiB", "1TiB").apply(text),
            DEFAULTS.checkpointing().periodBytes());
    static final Setting<Boolean> CHECKPOINT_STAGGER = new Setting<>(
            "checkpoint.stagger",
            REPLICA,
            SettingCatalog::flag,
            DEFAULTS.checkpointing().staggered());
    static final Setting<Long> TRANSFER_RATE = new Setting<>(
            "transfer.rate",
            REPLICA,
            text -> QuantityParser.BYTES.between("64KiB", "1TiB").apply(text.replaceFirst("(?i)/s$", "")),
            DEFAULTS.transferring().bytesPerSecond());
    static final Setting<Boolean> SEVERAL_SENDERS = new Setting<>(
            "transfer.senders",
            REPLICA,
            text -> oneOf(text, "several", "one").equals("several"),
            DEFAULTS.transferring().collaborative());
    static final Setting<Boolean> REPLIES_TENTATIVE =
            new Setting<>("replies.tentative", REPLICA, SettingCatalog::flag, DEFAULTS.tentative());
    static final Setting<Boolean> REQUESTS_SIGNED =
            new Setting<>("requests.signed", REPLICA, SettingCatalog::flag, DEFAULTS.signed());
    public static final Setting<Integer> REQUEST_MAX_BYTES = new Setting<>(
            "request.max-bytes",
            BOTH,
            QuantityParser.BYTES
                    .between("1KiB", ProtocolLimits.REQUEST_BYTES / ProtocolLimits.MIB + "MiB")
                    .andThen(Math::toIntExact),
            DEFAULTS.maxRequestBytes());
    static final Setting<Long> LEADER_TIMEOUT = new Setting<>(
            "leader.timeout", REPLICA, QuantityParser.MILLIS.between("100ms", "10m"), DEFAULTS.timeoutMillis());
    static final Setting<Long> CLOCK_TOLERANCE = new Setting<>(
            "clock.tolerance", REPLICA, QuantityParser.MILLIS.between("500ms", "10m"), DEFAULTS.clockToleranceMillis());
    /** The value of {@code memory.heap} that stands for the JVM's own limit. */
    static final long AUTO_HEAP = Long.MAX_VALUE;

    static final Setting<Long> MEMORY_HEAP = new Setting<>(
            "memory.heap",
            REPLICA,
            text -> text.equalsIgnoreCase("auto")
                    ? AUTO_HEAP
                    : QuantityParser.BYTES.between("16MiB", "1TiB").apply(text),
            AUTO_HEAP);
    public static final Setting<NetworkAddress> LISTEN =
            new Setting<>("listen", REPLICA, NetworkAddress::parse, new NetworkAddress("", 0));
    public static final Setting<Optional<NetworkAddress>> HTTP_LISTEN = new Setting<>(
            "http.listen",
            REPLICA,
            text -> text.equalsIgnoreCase("off") ? Optional.empty() : Optional.of(NetworkAddress.parse(text)),
            Optional.of(new NetworkAddress("", 0)));
    public static final Setting<Path> KEYS_FILE =
            new Setting<>("keys.file", REPLICA, SettingCatalog::path, Path.of("keys.pem"));
    public static final Setting<Optional<Path>> KEYS_PASSWORD_FILE =
            new Setting<>("keys.password-file", REPLICA, text -> Optional.of(path(text)), Optional.empty());
    public static final Setting<Duration> CERTIFICATE_LIFETIME = new Setting<>(
            "certificate.lifetime",
            CLIENT,
            QuantityParser.MILLIS.between("1s", "36500d").andThen(Duration::ofMillis),
            Duration.ofDays(3650));
    public static final Setting<LookupSources> LOOKUP =
            new Setting<>("lookup", CLIENT, LookupSources::parse, LookupSources.NONE);
    public static final Setting<Long> SESSION_TIMEOUT = new Setting<>(
            "session.timeout",
            CLIENT,
            QuantityParser.MILLIS.between(
                    ProtocolLimits.SHORTEST_SESSION_MILLIS / 1000 + "s",
                    ProtocolLimits.LONGEST_SESSION_MILLIS / 3_600_000 + "h"),
            600_000L);

    /** The settings that choose the service when the {@code quorate} command runs a replica. */
    private static final List<Setting<?>> SERVICE_CHOICE =
            List.of(Setting.ofText("service"), Setting.ofText("service.classpath"));

    private static final List<Setting<?>> OF_LIBRARY = List.of(
            LISTEN,
            HTTP_LISTEN,
            KEYS_FILE,
            KEYS_PASSWORD_FILE,
            CERTIFICATE_LIFETIME,
            LOOKUP,
            LOG_MODE,
            LOG_DIR,
            CHECKPOINT_DIR,
            CHECKPOINT_PERIOD,
            CHECKPOINT_PERIOD_BYTES,
            CHECKPOINT_STAGGER,
            TRANSFER_RATE,
            SEVERAL_SENDERS,
            REPLIES_TENTATIVE,
            REQUESTS_SIGNED,
            REQUEST_MAX_BYTES,
            LEADER_TIMEOUT,
            CLOCK_TOLERANCE,
            MEMORY_HEAP,
            SESSION_TIMEOUT);

    /** The settings that the services on the class path have declared. */
    static final ServiceSettings OF_SERVICES = ServiceSettings.load(SettingCatalog.class.getClassLoader());

    /** Every known setting, in the order in which a settings file is written. */
    static final List<Setting<?>> ALL = Stream.of(SERVICE_CHOICE, OF_SERVICES.settings(), OF_LIBRARY)
            .flatMap(List::stream)
            .toList();

    private SettingCatalog() {}

    /**
     * Returns the setting of this name, in any letter case. For an unknown name it throws, and suggests the nearest
     * known one.
     */
    static Setting<?> named(String key) {
        String name = key.strip().toLowerCase(Locale.ROOT);
        for (Setting<?> setting : ALL) {
            if (setting.name().equals(name)) {
                return setting;
            }
        }
        String shown = name.substring(0, Math.min(name.length(), 80));
        String nearest = SpellingSuggestions.nearest(
                shown, ALL.stream().map(Setting::name).toList());
        throw new ConfigurationException(
                "The setting '" + UntrustedText.printable(shown) + "' is unknown; the nearest is " + nearest + ".");
    }

    private static String oneOf(String text, String... words) {
        String word = text.toLowerCase(Locale.ROOT);
        if (!List.of(words).contains(word)) {
            throw new IllegalArgumentException("expected one of " + String.join(", ", words));
        }
        return word;
    }

    private static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException("expected true or false");
        };
    }

    /**
     * Parses a path. A backslash is a separator on every platform, so that a directory prepared on Windows works on a
     * Linux host.
     */
    static Path path(String text) {
        try {
            Path path = Path.of(text.replace('\\', '/')).normalize();
            if (text.startsWith("~") || (text.matches("[A-Za-z]:.*") && !path.isAbsolute())) {
                throw new IllegalArgumentException("expected a path of this machine, written out in full");
            }
            return path;
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException("expected a path (" + e.getReason() + ")", e);
        }
    }
}
