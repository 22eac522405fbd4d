package io.quorate.jdbc.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementIntentTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            /* a /* nested */ drop */ select 1 | QUERY         | ~~
            (SELECT 1) UNION (SELECT 2)        | QUERY         | ~~
            Create table t (a int)             | DEFINITION    | ~~
            "CREATE" table                     | OTHER         | ~~
            insert into t values (1)           | OTHER         | ~~
            commit work; -- done               | COMMIT        | ~~
            commit; drop table t               | OTHER         | ~~
            commit and chain                   | OTHER         | ~~
            rollback to savepoint "a""b"       | ROLLBACK_TO   | a"b
            rollback to savepoint              | ROLLBACK_TO   | SAVEPOINT
            release one                        | RELEASE       | ONE
            show columns from t;               | SHOW_COLUMNS  | T
            show columns from `t`              | SHOW_COLUMNS  | T
            show columns from "t"              | SHOW_COLUMNS  | t
            savepoint `one`                    | SAVEPOINT     | ONE
            release `not closed                | OTHER         | ~~
            commit /* not closed               | OTHER         | ~~
            release "not closed                | OTHER         | ~~
            /* not closed                      | OTHER         | ~~
            ;                                  | OTHER         | ~~
            """)
    void theFirstWordsDecideAndNothingAfterThemIsDropped(String sql, StatementIntent.Kind kind, String name) {
        assertThat(StatementIntent.of(sql)).isEqualTo(new StatementIntent(kind, name));
    }
}
