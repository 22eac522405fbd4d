package io.quorate.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SqlSplitterTest {
    @Test
    void onlyASemicolonInCodeEndsAStatement() {
        assertThat(split("a ';''' \";\" `;` -- ;\n/* ; /* ; */ ; **/ 1-2/3;;\n b"))
                .extracting(SqlSplitter.Statement::text)
                .containsExactly("a ';''' \";\" `;` -- ;\n/* ; /* ; */ ; **/ 1-2/3", "b");
    }

    @Test
    void aStatementStartsAtItsFirstWordWithAnyLineEnding() {
        for (String end : List.of("\n", "\r\n", "\r")) {
            assertThat(split("-- it's a comment~/* two~lines */ a;~~  b~c; -d; // end".replace("~", end)))
                    .containsExactly(
                            new SqlSplitter.Statement("a", 3, 10),
                            new SqlSplitter.Statement("b" + end + "c", 5, 3),
                            new SqlSplitter.Statement("-d", 6, 4));
        }
    }

    @Test
    void anOpenCommentDoesNotSilentlySwallowTheRest() {
        assertThatThrownBy(() -> split("a;\n/* b;\nc;")).hasMessageContaining("line 2 is not closed");
    }

    @Test
    void anEndlessStatementIsCutOff() {
        assertThatThrownBy(() -> split("\n'" + ";".repeat(SqlSplitter.MAX_STATEMENT_CHARS)))
                .hasMessageContaining("line 2 has more than");
    }

    private static List<SqlSplitter.Statement> split(String script) {
        SqlSplitter splitter = new SqlSplitter();
        script.chars().forEach(next -> splitter.add((char) next));
        splitter.finish();
        return Stream.generate(splitter::poll).takeWhile(Objects::nonNull).toList();
    }
}
