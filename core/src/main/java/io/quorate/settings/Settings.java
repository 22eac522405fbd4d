package io.quorate.settings;

import io.quorate.ConfigurationException;
import io.quorate.host.ReplicaSettings;
import io.quorate.protocol.limits.HeapShares;
import io.quorate.text.UntrustedText;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * An immutable set of values that were given for settings. Each value is checked when it is added, so that an error can
 * name the line or variable that it came from. {@link #consistent} checks the values against each other.
 */
public final class Settings {
    private static final int VALUE_CHARS = 65_536;

    private final Setting.Scope scope;
    private final Map<String, String> given;

    private Settings(Setting.Scope scope, Map<String, String> given) {
        this.scope = scope;
        this.given = given;
    }

    public static Settings none(Setting.Scope scope) {
        return new Settings(scope, Map.of());
    }

    /** Returns these settings with one more value, which replaces any earlier value of that setting. */
    public Settings with(String key, String value) {
        Setting<?> setting = named(key);
        if (!setting.scope().overlaps(scope)) {
            throw new ConfigurationException(setting.name() + " is a setting for a " + word(setting.scope())
                    + ", and has no effect on a " + word(scope) + ".");
        }
        String text = value.strip();
        if (text.isEmpty()
                || text.length() > VALUE_CHARS
                || !UntrustedText.printable(text).equals(text)) {
            throw new ConfigurationException(
                    setting.name() + " needs a value: one line of at most " + VALUE_CHARS + " printable characters.");
        }
        try {
            var unused = setting.parser().apply(text);
        } catch (IllegalArgumentException e) {
            throw new ConfigurationException(setting.name() + " cannot be '" + text + "': " + e.getMessage() + ".", e);
        }
        return overriddenBy(new Settings(scope, Map.of(setting.name(), text)));
    }

    /**
     * Finds a setting by its name. Once {@code service} is set, the names that start with that service's name and a dot
     * belong to the service. A program that lacks the service's jar cannot check them, so it takes them as they are. That
     * lets a tool verify or copy the directory of a replica whose service it does not run.
     */
    Setting<?> named(String key) {
        String name = key.strip().toLowerCase(Locale.ROOT);
        String prefix = given.getOrDefault("service", "").toLowerCase(Locale.ROOT) + ".";
        boolean ofAbsentService = name.matches("[a-z]+\\.[a-z.-]+")
                && name.startsWith(prefix)
                && SettingCatalog.ALL.stream().noneMatch(known -> known.name().startsWith(prefix));
        return ofAbsentService ? Setting.ofText(name) : SettingCatalog.named(key);
    }

    /** The settings that have a value, in the order of a settings file. Those of an absent service come last. */
    List<Setting<?>> inOrder() {
        return Stream.concat(
                        SettingCatalog.ALL.stream().map(Setting::name).filter(given::containsKey),
                        given.keySet().stream().sorted())
                .distinct()
                .<Setting<?>>map(name -> SettingCatalog.ALL.stream()
                        .filter(known -> known.name().equals(name))
                        .findFirst()
                        .orElseGet(() -> Setting.ofText(name)))
                .toList();
    }

    public Settings overriddenBy(Settings others) {
        Map<String, String> merged = new HashMap<>(given);
        merged.putAll(others.given);
        return new Settings(scope, merged);
    }

    /** Returns the text that was given for a setting, or nothing if it has its default. */
    public Optional<String> text(String key) {
        return Optional.ofNullable(given.get(named(key).name()));
    }

    public boolean has(Setting<?> setting) {
        return given.containsKey(setting.name());
    }

    public <T> T get(Setting<T> setting) {
        String text = given.get(setting.name());
        return text == null ? setting.fallback() : setting.parser().apply(text);
    }

    /** The names of the settings that fix a port. Replicas on one host cannot share such a value. */
    public List<String> ownPorts() {
        return Stream.of(
                        get(SettingCatalog.LISTEN).port() == 0 ? null : SettingCatalog.LISTEN.name(),
                        get(SettingCatalog.HTTP_LISTEN)
                                                .map(NetworkAddress::port)
                                                .orElse(0)
                                        == 0
                                ? null
                                : SettingCatalog.HTTP_LISTEN.name())
                .filter(Objects::nonNull)
                .toList();
    }

    /**
     * The names of the settings that put files outside the replica's directory. Replicas that shared such a value would
     * share their files.
     */
    public List<String> outsideDirectories() {
        return Stream.of(SettingCatalog.LOG_DIR, SettingCatalog.CHECKPOINT_DIR)
                .filter(setting -> get(setting).isAbsolute() || get(setting).startsWith(".."))
                .map(Setting::name)
                .toList();
    }

    /**
     * Adapts these settings for a new replica on this host. A listening address of one particular machine is replaced
     * by the new host. Unless the new replica is {@code alone} on its host, fixed ports and outside directories are
     * dropped, since they might collide.
     */
    public Settings sharedWith(String host, boolean alone) {
        Map<String, String> rest = new HashMap<>(given);
        if (!alone) {
            outsideDirectories().forEach(rest::remove);
        }
        Function<NetworkAddress, String> shared = own -> {
            String anywhere = own.host().matches("[0.:]+|127\\.[\\d.]+|::1|localhost") ? own.host() : host;
            return (anywhere.contains(":") ? "[" + anywhere + "]" : anywhere)
                    + (alone && own.port() != 0 ? ":" + own.port() : "");
        };
        rest.computeIfPresent(SettingCatalog.LISTEN.name(), (name, text) -> shared.apply(get(SettingCatalog.LISTEN)));
        if (has(SettingCatalog.HTTP_LISTEN)) {
            get(SettingCatalog.HTTP_LISTEN)
                    .ifPresent(own -> rest.put(
                            SettingCatalog.HTTP_LISTEN.name(),
                            shared.apply(
                                    own.host().isEmpty()
                                            ? new NetworkAddress(NetworkAddress.LOOPBACK, own.port())
                                            : own)));
        }
        return new Settings(scope, rest);
    }

    public boolean memoryOnly() {
        return get(SettingCatalog.LOG_MODE) == LogMode.MEMORY;
    }

    /**
     * Returns these settings, or throws if two of them contradict each other. Call it once all sources have been
     * merged.
     */
    public Settings consistent() {
        for (Setting<Path> directory : List.of(SettingCatalog.LOG_DIR, SettingCatalog.CHECKPOINT_DIR)) {
            if (memoryOnly() && has(directory)) {
                throw new ConfigurationException(
                        directory.name() + " contradicts log.mode=memory, which writes no files; remove one of them.");
            }
        }
        return this;
    }

    public ReplicaSettings forReplica() {

        return new ReplicaSettings(
                get(SettingCatalog.REQUESTS_SIGNED),
                get(SettingCatalog.REQUEST_MAX_BYTES),
                get(SettingCatalog.LEADER_TIMEOUT),
                get(SettingCatalog.CLOCK_TOLERANCE),
                memoryOnly(),
                new ReplicaSettings.Checkpointing(
                        get(SettingCatalog.CHECKPOINT_PERIOD),
                        get(SettingCatalog.CHECKPOINT_PERIOD_BYTES),
                        get(SettingCatalog.CHECKPOINT_STAGGER)),
                new ReplicaSettings.Transferring(
                        get(SettingCatalog.TRANSFER_RATE), get(SettingCatalog.SEVERAL_SENDERS)),
                get(SettingCatalog.REPLIES_TENTATIVE),
                Set.of(),
                heap());
    }

    /** The heap of a replica that has its JVM to itself. */
    HeapShares heap() {
        return new HeapShares(
                Math.min(get(SettingCatalog.MEMORY_HEAP), Runtime.getRuntime().maxMemory()));
    }

    private static String word(Setting.Scope scope) {
        return scope.name().toLowerCase(Locale.ROOT);
    }
}
