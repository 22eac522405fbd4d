package io.quorate.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.quorate.ConfigurationException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EnvironmentSettingsTest {
    private final List<String> warnings = new ArrayList<>();

    private Settings read(Map<String, String> variables) {
        return EnvironmentSettings.read(variables, Setting.Scope.REPLICA, warnings::add);
    }

    @Test
    void aVariableAsPeopleTypeItGivesItsSetting() {
        for (String name :
                List.of("QUORATE_REQUEST_MAX_BYTES", "quorate_request_max_bytes", "QUORATE_REQUEST.MAX-BYTES")) {
            for (String value : List.of("2MiB", " 2 mib\r", "\"2MiB\"", "'2MiB'")) {
                assertThat(read(Map.of(name, value)).get(SettingCatalog.REQUEST_MAX_BYTES))
                        .isEqualTo(2 << 20);
            }
        }
        assertThat(warnings).isEmpty();
    }

    @Test
    void whatIsEmptyOrAnothersIsPassedOver() {
        Settings settings = read(
                Map.of("QUORATE_LOG_MODE", "", "QUORATE_LOOKUP", "x", "QUORATE_CLUSTER", "c", "LOG_MODE", "memory"));
        assertThat(SettingCatalog.ALL).noneMatch(settings::has);
        assertThat(warnings).isEmpty();
    }

    @Test
    void aSlipIsRefusedAndAStrangeNameIsReportedWithoutItsValue() {
        assertThatThrownBy(() -> read(Map.of("QUORATE_LOG_MOED", "sync")))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("QUORATE_LOG_MOED", "nearest is QUORATE_LOG_MODE");
        assertThatThrownBy(() -> read(Map.of("QUORATE_CLUSTR", "c"))).hasMessageContaining("is QUORATE_CLUSTER");
        var unused = read(Map.of("QUORATE_CHECKPOINT_PERIOD_IN_REQUESTS", "hunter2"));
        assertThat(warnings)
                .singleElement()
                .asString()
                .contains("nearest is QUORATE_CHECKPOINT_PERIOD")
                .doesNotContain("hunter2");
    }

    @Test
    void aBadOrAmbiguousValueNamesItsVariable() {
        assertThatThrownBy(() -> read(Map.of("QUORATE_LOG_MODE", "fast")))
                .hasMessageContainingAll("QUORATE_LOG_MODE", "sync");
        assertThatThrownBy(() -> read(Map.of("QUORATE_LOG_MODE", "sync", "quorate_log_mode", "memory")))
                .hasMessageContainingAll("QUORATE_LOG_MODE", "quorate_log_mode", "differ");
    }

    @Test
    void aVariableOverridesAFileButNeverItsService() {
        Settings stored =
                Settings.none(Setting.Scope.REPLICA).with("service", "sql").with("log.mode", "sync");
        assertThat(EnvironmentSettings.over(
                                stored, read(Map.of("QUORATE_LOG_MODE", "memory", "QUORATE_SERVICE", "SQL")))
                        .memoryOnly())
                .isTrue();
        assertThatThrownBy(() -> EnvironmentSettings.over(stored, read(Map.of("QUORATE_SERVICE", "kv"))))
                .hasMessageContaining("contradicts");
    }

    @Test
    void noTwoSettingsShareAVariable() {
        assertThat(SettingCatalog.ALL.stream().map(EnvironmentSettings::variableOf))
                .doesNotHaveDuplicates();
    }

    @Test
    void aNameThatIsFarOffIsMatchedByItsWords() {
        Map.of(
                        "QUORATE_MODE_OF_THE_LOG", "QUORATE_LOG_MODE.",
                        "QUORATE_MAX_REQUEST_SIZE", "QUORATE_REQUEST_MAX_BYTES.",
                        "QUORATE_CERT_LIFE", "QUORATE_CERTIFICATE_LIFETIME.",
                        "QUORATE_PERIOD", "QUORATE_CHECKPOINT_PERIOD.")
                .forEach((given, meant) -> {
                    var unused = read(Map.of(given, "1"));
                    assertThat(warnings.remove(0)).contains("nearest is " + meant);
                });
        assertThatThrownBy(() -> SettingCatalog.named("signed")).hasMessageContaining("nearest is requests.signed");
    }
}
