package io.quorate.jdbc.text;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.jdbc.text.SqlScanner.Piece;
import org.junit.jupiter.api.Test;

class SqlScannerTest {
    @Test
    void questionMarksInQuotesAndCommentsAreNoParameters() {
        assertThat(SqlScanner.countInCode("select ?, '?''?', \"?\", `?` /* ? */ -- ?\n, ? // ?\r, ?", '?'))
                .isEqualTo(3);
    }

    @Test
    void aDoubledQuoteStandsForOneAndDoesNotCloseTheText() {
        assertThat(new SqlScanner("'a''''b\"\"' c").readQuoted()).isEqualTo("a''b\"\"");
        assertThat(new SqlScanner("''").readQuoted()).isEmpty();
        assertThat(new SqlScanner("'a''").readQuoted()).isNull();
    }

    @Test
    void anUnclosedCommentIsFoundAtItsOutermostStart() {
        SqlScanner scanner = new SqlScanner("/**/ /* /* */");
        assertThat(scanner.skipBlanks()).isFalse();
        assertThat(scanner.isInBlockComment()).isTrue();
        assertThat(scanner.pieceStart()).isEqualTo(5);
    }

    @Test
    void aTextIsReadAlikeWhereverItIsCutIntoParts() {
        String sql = "a-'--'''/*/ " + "/**/ '**/b// '\r`;`*/c-";
        String kinds = "CCQQQQQQBBBBBBBBBBBBBCBBBBBQQQCCCC";
        for (int first = 0; first <= sql.length(); first++) {
            for (int second = first; second <= sql.length(); second++) {
                assertThat(kindsOf(sql.substring(0, first), sql.substring(first, second), sql.substring(second)))
                        .as("cut at %d and %d", first, second)
                        .isEqualTo(kinds);
            }
        }
    }

    /** Returns, for each character, the first letter of the kind of piece that it is in. */
    private static String kindsOf(String... parts) {
        SqlScanner scanner = SqlScanner.incremental();
        StringBuilder kinds = new StringBuilder();
        for (int i = 0; i <= parts.length; i++) {
            if (i < parts.length) {
                scanner.append(parts[i]);
            } else {
                scanner.finish();
            }
            for (Piece piece = scanner.next(); piece != Piece.NONE; piece = scanner.next()) {
                kinds.append(piece.name().substring(0, 1).repeat(scanner.piece().length()));
            }
        }
        return kinds.toString();
    }
}
