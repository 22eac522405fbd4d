package io.quorate.settings;

import static io.quorate.settings.Setting.Scope.CLIENT;
import static io.quorate.settings.Setting.Scope.REPLICA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** The settings that the SQL service declares behave as the library's own do. */
class SqlDeclarationsTest {
    private static final Settings SQL = Settings.none(REPLICA).with("service", "sql");

    private static Settings variable(String name, String value, Setting.Scope scope) {
        return EnvironmentSettings.read(Map.of(name, value), scope, warning -> fail(warning));
    }

    @Test
    void aVariableSetsThemForAReplicaAndIsPassedOverByAClient() {
        assertThat(EnvironmentSettings.over(SQL, variable("QUORATE_SQL_USER", "ada", REPLICA))
                        .text("sql.user"))
                .contains("ada");
        assertThat(variable("QUORATE_SQL_USER", "ada", CLIENT).text("sql.user")).isEmpty();
        assertThat(SettingCatalog.ALL.stream().map(EnvironmentSettings::variableOf))
                .doesNotHaveDuplicates();
    }

    @Test
    void aVariableCannotChangeTheDialectOfExistingData() {
        Settings portable = variable("QUORATE_SQL_DIALECT", "portable", REPLICA);
        assertThatThrownBy(() -> EnvironmentSettings.over(SQL, portable))
                .hasMessageContaining("contradicts sql.dialect=h2");
        assertThat(EnvironmentSettings.over(SQL.with("sql.dialect", "Portable"), portable)
                        .text("sql.dialect"))
                .contains("portable");
    }

    @Test
    void aMisspeltNameIsRefusedWithTheRightOne() {
        assertThatThrownBy(() -> SQL.with("sql.uri", "x")).hasMessageContaining("nearest is sql.url");
        assertThatThrownBy(() -> variable("QUORATE_SQL_URI", "x", REPLICA))
                .hasMessageContaining("nearest is QUORATE_SQL_URL");
    }
}
