package io.quorate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServiceSettingsTest {
    @Test
    void declarationsKeepTheirOrderAndCountOnce() {
        ServiceSettings declared = ServiceSettings.parse(
                List.of("# A comment", "shop.url", "", "shop.format bound-to-data default=v1", "shop.url"));
        assertThat(declared.settings()).extracting(Setting::name).containsExactly("shop.url", "shop.format");
        assertThat(declared.boundToData()).isEqualTo(Map.of("shop.format", "v1"));
    }

    @Test
    void theSettingsOfAServiceWhoseJarIsAbsentAreKept(@TempDir Path directory) throws IOException {
        Settings shop = Settings.none(Setting.Scope.REPLICA).with("service", "shop");
        SettingsFile.write(directory, Setting.Scope.REPLICA, shop.with("Shop.URL", "x"));

        assertThat(SettingsFile.read(directory, Setting.Scope.REPLICA).text("shop.url"))
                .contains("x");
        assertThatThrownBy(() -> shop.with("shpo.url", "x")).hasMessageContaining("unknown");
        assertThatThrownBy(() -> shop.with("service", "log").with("log.dri", "x"))
                .hasMessageContaining("nearest is log.dir");
    }

    @Test
    void aLineThatDeclaresNothingIsRefused() {
        assertThatThrownBy(() -> ServiceSettings.parse(List.of("shop.format bound-to-data")))
                .hasMessageContainingAll(ServiceSettings.RESOURCE, "shop.format");
    }
}
