package io.quorate.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Keeps config/quorate.properties and the manual in step with the known settings. It is in the command's module, which
 * has every service's declarations on its class path.
 */
class CommentedFileTest {
    private static final Pattern ENTRY = Pattern.compile("(?m)^# .*\n#( e\\.g\\. )?([a-z.-]+) = (.*)$");
    private static final List<String> NAMES =
            SettingCatalog.ALL.stream().map(Setting::name).toList();

    @Test
    void theFileExplainsEverySettingAndShowsItsDefault() throws IOException {
        Path config = Path.of("..", "..", "config");
        assertThat(SettingCatalog.ALL).noneMatch(SettingsFile.read(config, Setting.Scope.BOTH)::has);

        List<String> shown = new ArrayList<>();
        Matcher entry = ENTRY.matcher(Files.readString(config.resolve("quorate.properties")));
        while (entry.find()) {
            Setting<?> setting = SettingCatalog.named(entry.group(2));
            Object value = Settings.none(Setting.Scope.BOTH)
                    .with(setting.name(), entry.group(3))
                    .get(setting);
            boolean isExample = entry.group(1) != null;
            assertThat(value.equals(setting.fallback())).as(entry.group()).isEqualTo(!isExample);
            shown.add(setting.name());
        }
        assertThat(shown).containsExactlyInAnyOrderElementsOf(NAMES);
    }

    @Test
    void theManualHasARowForEverySetting() throws IOException {
        String page = Files.readString(Path.of("..", "..", "docs", "reference", "settings.md"));
        assertThat(Pattern.compile("(?m)^\\| `([a-z.-]+)` \\|")
                        .matcher(page)
                        .results()
                        .map(row -> row.group(1))
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(
                        Stream.concat(NAMES.stream(), Stream.of("format")).toList());
    }
}
