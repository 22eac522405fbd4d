package io.quorate.cli.cluster.members;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.quorate.cli.io.CommandFailure;
import io.quorate.cli.io.TerminalText;
import io.quorate.fleet.Provisioner;
import io.quorate.text.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Reads {@code provisioner.json}, which gives the commands with which a fleet places, starts and stops replicas. Each
 * command is a list of arguments, and no shell interprets it. Comments and trailing commas are allowed, because people
 * write the file by hand. An unknown or repeated field is an error.
 */
public final class ProvisionerFile {
    private static final int MOST_BYTES = 1 << 20;
    private static final List<String> COMMANDS = List.of("place", "start", "stop");

    private ProvisionerFile() {}

    public static Provisioner read(Path file, Duration patience) throws IOException {
        if (Files.isDirectory(file) || Files.size(file) > MOST_BYTES) {
            throw CommandFailure.invalid(file + " is a directory, or larger than the limit of 1 MiB.");
        }
        String text = TextFile.requireValid(TextFile.read(file), file.toString());
        try {
            Map<String, List<List<String>>> commands = commandsIn(JsonMapper.builder()
                    .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS)
                    .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .build()
                    .readTree(text));
            List<List<String>> place = need(commands, "place");
            if (place.size() > 1) {
                throw new IllegalArgumentException("place is one command, not " + place.size() + ".");
            }
            return Provisioner.commands(place.get(0), need(commands, "start"), need(commands, "stop"), patience);
        } catch (JsonProcessingException e) {
            String line =
                    e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr();
            throw CommandFailure.invalid(
                    file + line + ", is not JSON: " + TerminalText.oneLine(e.getOriginalMessage()));
        } catch (IllegalArgumentException e) {
            throw CommandFailure.invalid(file + ": " + e.getMessage());
        }
    }

    private static Map<String, List<List<String>>> commandsIn(JsonNode root) {
        Map<String, List<List<String>>> commands = new HashMap<>();
        for (Map.Entry<String, JsonNode> field : root.properties()) {
            String name = field.getKey().strip().toLowerCase(Locale.ROOT);
            JsonNode value = field.getValue();
            if (name.equals("format")) {
                if (!value.asText().equals("1")) {
                    throw new IllegalArgumentException("format " + value + " is unknown; this release reads 1.");
                }
            } else if (!COMMANDS.contains(name) || commands.containsKey(name)) {
                throw new IllegalArgumentException("'" + TerminalText.oneLine(name)
                        + "' is unknown or repeated; the fields are " + COMMANDS + ".");
            } else {
                List<List<String>> each = new ArrayList<>();
                (value.path(0).isArray() ? value : List.of(value)).forEach(one -> each.add(words(name, one)));
                commands.put(name, each);
            }
        }
        return commands;
    }

    private static List<String> words(String name, JsonNode command) {
        List<String> words = new ArrayList<>();
        command.forEach(word -> words.add(word.asText()));
        if (!command.isArray()
                || !command.valueStream().allMatch(word -> word.isTextual() || word.isIntegralNumber())) {
            throw new IllegalArgumentException(name + " must be a list of arguments, such as [\"ssh\", \"{host}\","
                    + " \"true\"], or a list of such lists. No shell splits a line into words.");
        }
        return words;
    }

    private static List<List<String>> need(Map<String, List<List<String>>> commands, String name) {
        List<List<String>> found = commands.get(name);
        if (found == null) {
            throw new IllegalArgumentException("it has no " + name + " command; it needs " + COMMANDS + ".");
        }
        return found;
    }
}
