package io.quorate.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quorate.ConfigurationException;
import io.quorate.text.DecodedText;
import io.quorate.text.TextFile;
import io.quorate.text.UntrustedText;
import java.io.IOException;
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
 * Reads and writes {@code quorate.properties}, the settings file of a replica's or a client's directory.
 *
 * <p>Each line is blank, a comment, or a name and a value with {@code =}, {@code :} or spaces between them. A value may
 * be quoted, and may be followed by a space and a {@code #} comment. A backslash is an ordinary character.
 *
 * <p>Despite its name, the file is not read by {@link Properties}, which drops the backslashes of a Windows path and
 * silently lets the last of two values win. Here two different values for one name are an error.
 */
public final class SettingsFile {
    private static final String NAME = "quorate.properties";
    private static final String FORMAT_KEY = "format";
    private static final String FORMAT = "1";
    private static final Pattern LINE = Pattern.compile("([^=:\\h]++)\\h*+[=:]?\\h*+(.*)");
    private static final Pattern COMMENT = Pattern.compile("\\h#.*");
    private static final Pattern QUOTED = Pattern.compile("[\"'\u201C\u2018](.*?)[\"'\u201D\u2019](?:\\h*+#.*)?");
    private static final Pattern PROPERTIES_ESCAPE = Pattern.compile("\\\\[:=]");

    private SettingsFile() {}

    /** Returns the settings in the directory's file, or none if it has no such file. An error names its line. */
    public static Settings read(Path directory, Setting.Scope scope) {
        Path file = directory.resolve(NAME);
        Settings settings = Settings.none(scope);
        if (Files.notExists(file)) {
            return settings;
        }
        Map<String, Integer> firstLines = new HashMap<>();
        List<String> lines = TextFile.read(file).lines().toList();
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

    /** Writes the settings that have a value and that apply to this kind of directory. */
    public static void write(Path directory, Setting.Scope scope, Settings settings) throws IOException {
        StringBuilder text =
                new StringBuilder("# Quorate reads this file when it starts. See docs/reference/settings.md.\n");
        text.append(FORMAT_KEY + "=" + FORMAT + "\n");
        for (Setting<?> setting : settings.inOrder()) {
            if (setting.scope().overlaps(scope)) {
                text.append(line(setting.name(), settings.text(setting.name()).orElseThrow()))
                        .append('\n');
            }
        }
        Files.writeString(directory.resolve(NAME), text);
    }

    /** Formats one setting, with quotes only if it needs them. A value that would read back differently is refused. */
    private static String line(String name, String value) {
        for (String quote : List.of("", "\"")) {
            String line = name + "=" + quote + value + quote;
            Matcher parts = LINE.matcher(tidied(line));
            if (parts.matches()
                    && valueOf(parts.group(2)).equals(Optional.of(value))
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
        // U+FFFD is what an editor leaves where it could not decode the file.
        if (DecodedText.hasInvalidBytes(line) || line.contains("\uFFFD")) {
            throw TextFile.notUnicode("The text");
        }
        if (!parts.matches() || line.startsWith("[")) {
            throw new ConfigurationException("Expected NAME=VALUE, or a comment that starts with #.");
        }
        String value = valueOf(parts.group(2))
                .orElseThrow(() -> new ConfigurationException("The value has \\: or \\=, as java.util.Properties"
                        + " writes them, but a backslash escapes nothing here. Remove the added backslashes, or put the"
                        + " value in quotes to keep them."));
        if (parts.group(1).equalsIgnoreCase(FORMAT_KEY)) {
            if (!value.equals(FORMAT)) {
                throw new ConfigurationException(
                        "Format " + UntrustedText.printable(value) + " is unknown; this release reads " + FORMAT + ".");
            }
            return settings;
        }
        Setting<?> setting = settings.named(parts.group(1));
        Settings added = settings.with(setting.name(), value);
        Integer first = firstLines.putIfAbsent(setting.name(), number);
        if (first != null && !added.get(setting).equals(settings.get(setting))) {
            throw new ConfigurationException(
                    setting.name() + " has another value on line " + first + "; remove one of the two.");
        }
        return added;
    }

    /**
     * Removes the quotes and the comment from a value. Returns empty for an unquoted value that {@link Properties}
     * seems to have escaped, because taking its backslashes literally would silently name another path.
     */
    private static Optional<String> valueOf(String text) {
        Matcher quoted = QUOTED.matcher(text);
        if (quoted.matches()) {
            return Optional.of(quoted.group(1));
        }
        String value = COMMENT.matcher(text).replaceFirst("").strip();
        return PROPERTIES_ESCAPE.matcher(value).find() ? Optional.empty() : Optional.of(value);
    }
}
