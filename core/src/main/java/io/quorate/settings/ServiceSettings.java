package io.quorate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The settings that services declare for themselves, so that the core can accept them without knowing any service.
 *
 * <p>A service lists their names, one on each line, in the resource {@value #RESOURCE}. They are then read from files
 * and variables, written to new directories and suggested for misspelt names, just as the library's own are. The core
 * treats their values as text, and the service checks them.
 *
 * <p>A name may be followed by {@code bound-to-data default=VALUE}. Such a setting decides how the service reads its
 * log and checkpoints, so a variable of the environment may not contradict what a replica's directory says.
 *
 * @param boundToData the default value of each setting that is bound to the data, by name
 */
record ServiceSettings(List<Setting<?>> settings, Map<String, String> boundToData) {
    static final String RESOURCE = "META-INF/quorate/service-settings";

    private static final Pattern DECLARATION = Pattern.compile("([a-z.-]+)(?: +bound-to-data +default=(\\S+))?");

    /** Reads the declarations in every jar that the class loader sees. */
    static ServiceSettings load(ClassLoader loader) {
        List<String> lines = new ArrayList<>();
        try {
            for (URL resource : Collections.list(loader.getResources(RESOURCE))) {
                try (InputStream in = resource.openStream()) {
                    lines.addAll(new String(in.readAllBytes(), UTF_8).lines().toList());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(RESOURCE + " cannot be read", e);
        }
        return parse(lines);
    }

    /** A name that comes twice counts once, because a class path may hold a jar twice. */
    static ServiceSettings parse(List<String> lines) {
        Map<String, Setting<?>> settings = new LinkedHashMap<>();
        Map<String, String> boundToData = new LinkedHashMap<>();
        for (String line : lines) {
            if (line.isBlank() || line.startsWith("#")) {
                continue;
            }
            Matcher parts = DECLARATION.matcher(line.strip());
            if (!parts.matches()) {
                throw new IllegalStateException(RESOURCE + " has a line that declares no setting: " + line);
            }
            settings.computeIfAbsent(parts.group(1), Setting::ofText);
            if (parts.group(2) != null) {
                boundToData.put(parts.group(1), parts.group(2));
            }
        }
        return new ServiceSettings(List.copyOf(settings.values()), Collections.unmodifiableMap(boundToData));
    }
}
