package io.quorate.sql.execution;

import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.ResultPager;
import io.quorate.jdbc.protocol.SqlProtocolLimits;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.sql.engine.StatementContext;
import io.quorate.sql.syntax.SqlError;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Collects the rows of one result into pages, and charges the statement's work and memory limits for their size. */
public final class ResultWriter implements Consumer<@Nullable Object[]> {
    private static final long MAX_ROW_BYTES = 1 << 26;
    private static final int BYTES_PER_STEP = 16;

    /** A row is encoded, and then copied into its page and its reply. */
    private static final int COPIES = 3;

    private final ResultPageCache.PageSink pageSink;
    private final StatementContext context;
    private @Nullable ResultPager pager;

    public ResultWriter(ResultPageCache.PageSink pageSink, StatementContext context) {
        this.pageSink = pageSink;
        this.context = context;
    }

    public ResultWriter start(List<ResultColumn> columns) {
        pager = new ResultPager(columns, pageSink);
        return this;
    }

    @Override
    public void accept(@Nullable Object[] row) {
        long bytes = 0;
        for (Object value : row) {
            bytes += value instanceof String text
                    ? text.length()
                    : value instanceof byte[] raw ? raw.length : Long.BYTES;
        }
        if (bytes > MAX_ROW_BYTES) {
            throw SqlError.limit("the bytes of a row in a result", MAX_ROW_BYTES);
        }
        context.memory().requireRoom((double) bytes * COPIES);
        context.spend(1 + bytes / BYTES_PER_STEP);
        for (Object value : row) {
            if (context.usesCurrentRules() && value instanceof String text) {
                requireWholeCharacters(text);
            }
        }
        if (!Objects.requireNonNull(pager).add(row)) {
            throw SqlError.limit("the pages of a result", SqlProtocolLimits.PAGES);
        }
    }

    /** Refuses a text with half of a surrogate pair, which UTF-8 would silently turn into a question mark. */
    private static void requireWholeCharacters(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && !Character.isSupplementaryCodePoint(text.codePointAt(i++))) {
                throw new SqlError(
                        "22021",
                        "A text in the result has half of a surrogate pair. A function such as LEFT or SUBSTRING has cut a character"
                                + " that counts as two, such as an emoji.");
            }
        }
    }

    public StatementOutcome.Rows finish() {
        return pager == null ? StatementOutcome.Rows.NONE : pager.finish();
    }
}
