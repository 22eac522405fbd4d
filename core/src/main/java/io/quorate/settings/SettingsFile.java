package io.quorate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.ConfigurationException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * {@code quorate.properties}. It is not read by {@link Properties}, which drops the backslashes of a Windows path and
 * lets the last of two values win in silence.
 */
public final class SettingsFile {
    private static final String NAME = "quorate.properties";
    private static final String FORMAT_KEY = "format";
    private static final String FORMAT = "1";
    private static final Pattern LINE = Pattern.compile("([^=:\\h]++)\\h*+[=:]?\\h*+(.*)");
    private static final Pattern COMMENT = Pattern.compile("\\h#.*");
    private static final Pattern QUOTED = Pattern.compile("[\"'\u201C\u2018](.*?)[\"'\u201D\u2019](?:\\h*+#.*)?");

    private SettingsFile() {}

    /** The settings in a directory; none if it has no such file. */
    public static Settings read(Path directory, Setting.Scope scope) {
        Path file = directory.resolve(NAME);
        Settings settings = Settings.none(scope);
        if (Files.notExists(file)) {
            return settings;
        }
        Map<String, Integer> firstLines = new HashMap<>();
        List<String> lines = Text.read(file).lines().toList();
        for (int number = 1; number <= lines.size(); number++) {
            String line = tidied(lines.get(number - 1));
            try {
                settings = line.isEmpty() || "#!;".indexOf(line.charAt(0)) >= 0
                        ? settings
                        : add(settings, line, number, firstLines);
            } catch (ConfigurationException e) {
                throw new ConfigurationException(file + ", line " + number + ": " + e.getMessage(), e);
            }
        }
        return settings;
    }

    /** Writes those of the settings that concern this kind of directory. */
    public static void write(Path directory, Setting.Scope scope, Settings settings) throws IOException {
        StringBuilder text = new StringBuilder("# Quorate reads this file when it starts. See docs/settings.md.\n");
        text.append(FORMAT_KEY + "=" + FORMAT + "\n");
        for (Setting<?> setting : Table.ALL) {
            Optional<String> value = settings.text(setting.name());
            if (value.isPresent() && setting.scope().overlaps(scope)) {
                text.append(line(setting.name(), value.get())).append('\n');
            }
        }
        Files.writeString(directory.resolve(NAME), text);
    }

    /** The plainest line that reads back as this value. */
    private static String line(String name, String value) {
        for (String quote : List.of("", "\"")) {
            String line = name + "=" + quote + value + quote;
            Matcher parts = LINE.matcher(tidied(line));
            if (parts.matches()
                    && valueOf(parts.group(2)).equals(value)
                    && !value.contains("\uFFFD")
                    && UTF_8.newEncoder().canEncode(value)) {
                return line;
            }
        }
        throw new ConfigurationException(
                name + " cannot be '" + value + "': " + NAME + " would not read back as that value.");
    }

    private static String tidied(String line) {
        return line.replace('\u00A0', ' ').strip();
    }

    private static Settings add(Settings settings, String line, int number, Map<String, Integer> firstLines) {
        Matcher parts = LINE.matcher(line);
        if (line.contains("\uFFFD")) {
            throw new ConfigurationException("The text is neither UTF-8 nor UTF-16; save the file as UTF-8.");
        }
        if (!parts.matches() || line.startsWith("[")) {
            throw new ConfigurationException("Expected NAME=VALUE, or a comment that starts with #.");
        }
        String value = valueOf(parts.group(2));
        if (parts.group(1).equalsIgnoreCase(FORMAT_KEY)) {
            if (!value.equals(FORMAT)) {
                throw new ConfigurationException(
                        "Format " + Text.printable(value) + " is unknown; this release reads " + FORMAT + ".");
            }
            return settings;
        }
        Setting<?> setting = Table.named(parts.group(1));
        Settings added = settings.with(setting.name(), value);
        Integer first = firstLines.putIfAbsent(setting.name(), number);
        if (first != null && !added.get(setting).equals(settings.get(setting))) {
            throw new ConfigurationException(
                    setting.name() + " has another value on line " + first + "; remove one of the two.");
        }
        return added;
    }

    private static String valueOf(String text) {
        Matcher quoted = QUOTED.matcher(text);
        if (quoted.matches()) {
            return quoted.group(1);
        }
        String value = COMMENT.matcher(text).replaceFirst("").strip();
        return value.contains("\\:") || value.contains("\\=") ? unescaped(value) : value;
    }

    /** Only a program that stores {@link Properties} puts a backslash before a colon or an equals sign. */
    private static String unescaped(String value) {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader("value=" + value));
        } catch (IOException | IllegalArgumentException e) {
            return value;
        }
        return properties.getProperty("value", value);
    }
}
