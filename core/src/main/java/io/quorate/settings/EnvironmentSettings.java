package io.quorate.settings;

import io.quorate.ConfigurationException;
import io.quorate.text.UntrustedText;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Reads settings from variables of the environment. For example, {@code QUORATE_LOG_MODE} sets {@code log.mode}.
 *
 * <p>An unknown variable with that prefix is refused if it is within two letters of a known one, so that a typing error
 * does not go unnoticed. Any other only causes a warning, which never shows its value.
 */
public final class EnvironmentSettings {
    private static final String PREFIX = "QUORATE_";

    /** Variables with the prefix that are not settings. The command and its launcher use them. */
    private static final Set<String> RESERVED = Set.of("QUORATE_CLUSTER", "QUORATE_FENCING_TOKEN", "QUORATE_HOME");

    private static final int SHOWN_CHARS = 80;

    private EnvironmentSettings() {}

    public static Settings read(Setting.Scope scope) {
        return read(
                System.getenv(),
                scope,
                warning -> LoggerFactory.getLogger(EnvironmentSettings.class).warn(warning));
    }

    /**
     * Ignores variables that are empty, and those for the other kind of party, because a client may inherit a replica's
     * environment and the reverse.
     */
    static Settings read(Map<String, String> variables, Setting.Scope scope, Consumer<String> warnings) {
        Map<String, Setting<?>> known = new TreeMap<>();
        SettingCatalog.ALL.forEach(setting -> known.put(variableOf(setting), setting));
        Map<String, String> seen = new HashMap<>();
        Settings settings = Settings.none(scope);
        for (Map.Entry<String, String> variable : new TreeMap<>(variables).entrySet()) {
            String name = variable.getKey().toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
            if (!name.startsWith(PREFIX)
                    || RESERVED.contains(name)
                    || variable.getValue().isBlank()) {
                continue;
            }
            Setting<?> setting = known.get(name);
            if (setting == null) {
                complain(variable.getKey(), name, known.keySet(), warnings);
            } else if (setting.scope().overlaps(scope)) {
                Settings before = settings;
                settings = add(before, setting, variable);
                String other = seen.put(name, variable.getKey());
                if (other != null && !before.get(setting).equals(settings.get(setting))) {
                    throw new ConfigurationException(
                            "The variables " + other + " and " + variable.getKey() + " differ; unset one of them.");
                }
            }
        }
        return settings;
    }

    /**
     * Applies the environment's settings over a directory's. It refuses a variable that would change the service, or a
     * setting that the service has bound to its data. A variable is easily left over from another command, and the log
     * would then be replayed into the wrong service.
     */
    public static Settings over(Settings stored, Settings environment) {
        Map<String, String> boundToData = new LinkedHashMap<>();
        stored.text("service").ifPresent(service -> {
            boundToData.put("service", service);
            SettingCatalog.OF_SERVICES
                    .boundToData()
                    .forEach((name, fallback) ->
                            boundToData.put(name, stored.text(name).orElse(fallback)));
        });
        boundToData.forEach((name, value) -> {
            if (!environment.text(name).orElse(value).equalsIgnoreCase(value)) {
                throw new ConfigurationException("The variable " + variableOf(SettingCatalog.named(name))
                        + " contradicts " + name + "=" + value + ", which this directory's data belongs to. Unset it.");
            }
        });
        return stored.overriddenBy(environment);
    }

    static String variableOf(Setting<?> setting) {
        return PREFIX + setting.name().toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }

    private static Settings add(Settings settings, Setting<?> setting, Map.Entry<String, String> variable) {
        try {
            // Docker's files of variables keep the quotes that a shell would drop.
            return settings.with(setting.name(), variable.getValue().strip().replaceFirst("^([\"'])(.*)\\1$", "$2"));
        } catch (ConfigurationException e) {
            throw new ConfigurationException("The variable " + variable.getKey() + ": " + e.getMessage(), e);
        }
    }

    private static void complain(String given, String name, Set<String> known, Consumer<String> warnings) {
        String head = name.substring(0, Math.min(name.length(), SHOWN_CHARS));
        String nearest = SpellingSuggestions.nearest(
                head,
                Stream.concat(known.stream(), Stream.of("QUORATE_CLUSTER")).toList());
        String text =
                "The variable " + UntrustedText.printable(given.substring(0, Math.min(given.length(), SHOWN_CHARS)))
                        + " names no setting; the nearest is " + nearest + ".";
        // A name that is not a near miss may belong to somebody else. Kubernetes, for example, makes variables from the
        // names of services.
        if (SpellingSuggestions.isSlip(head, nearest)) {
            throw new ConfigurationException(text);
        }
        warnings.accept(text + " It is ignored.");
    }
}
