package io.quorate.jdbc.session;

import io.quorate.jdbc.errors.JdbcErrors;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.ResultDigest;
import io.quorate.jdbc.protocol.ResultPage;
import io.quorate.jdbc.protocol.SqlProtocolException;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementOutcome;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A cursor that fetches a result from the replicas one page at a time. The reply to the statement gave a digest for
 * each page, and a page is accepted only if it matches. So any single replica may supply a page, and none can forge
 * one.
 */
final class PagedCursor implements RowCursor {
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(2);

    /**
     * Has the replicas compute a result's pages again after all have lost them, if that is possible without changing
     * any data.
     */
    interface Source {
        void remake(CallDeadline deadline) throws SQLException;
    }

    private final ConnectionSession session;
    private final RemoteDatabase database;
    private final StatementOutcome.Rows result;
    private final Source source;
    private Iterator<@Nullable Object[]> rows;
    private int fetched;

    /** The replica that gave the last page, which is asked first for the next. */
    private @Nullable Integer supplier;

    PagedCursor(ConnectionSession session, RemoteDatabase database, StatementOutcome.Rows result, Source source)
            throws SQLException {
        this.session = session;
        this.database = database;
        this.result = result;
        this.source = source;
        this.rows = open(result.first());
    }

    @Override
    public List<ResultColumn> columns() {
        return result.columns();
    }

    @Override
    public @Nullable Object @Nullable [] next() throws SQLException {
        while (!rows.hasNext()) {
            if (fetched == result.later().size()) {
                return null;
            }
            CallDeadline deadline = session.newWait(0);
            rows = open(session.during(deadline, () -> fetch(result.later().get(fetched), deadline)));
            fetched++;
        }
        return rows.next();
    }

    private ResultPage fetch(ResultDigest digest, CallDeadline deadline) throws SQLException {
        ResultPage page = askAround(digest, deadline, FIRST_PATIENCE);
        if (page == null) {
            source.remake(deadline);
            page = askAround(digest, deadline, deadline.remaining().dividedBy(2));
        }
        if (page == null) {
            throw JdbcErrors.of(
                    JdbcErrors.RESULT_GONE,
                    "No replica has the rest of this result any longer. Run the statement again.");
        }
        return page;
    }

    private @Nullable ResultPage askAround(ResultDigest digest, CallDeadline deadline, Duration patience)
            throws SQLException {
        List<Integer> replicas = database.masters().ranked();
        if (supplier != null && replicas.remove(supplier)) {
            replicas.add(0, supplier);
        }
        for (int replica : replicas) {
            CompletableFuture<byte[]> call =
                    database.direct(replica, new SqlRequest.Fetch(digest), deadline.remaining(patience));
            deadline.await(call, deadline.remaining(patience));
            ResultPage page =
                    call.isDone() && !call.isCompletedExceptionally() ? verified(call.join(), digest, replica) : null;
            if (page != null) {
                supplier = replica;
                return page;
            }
            if (deadline.isOver()) {
                throw deadline.failure(null, false);
            }
        }
        return null;
    }

    private @Nullable ResultPage verified(byte[] bytes, ResultDigest digest, int replica) {
        try {
            SqlReply reply = SqlReply.decode(bytes);
            if (reply instanceof SqlReply.Fetched given && given.page().digest().equals(digest)) {
                return given.page();
            }
            if (reply != SqlReply.Signal.LOST) {
                database.masters().avoid(replica, "it sent a false page");
            }
        } catch (SqlProtocolException e) {
            database.masters().avoid(replica, "its reply is malformed");
        }
        return null;
    }

    private Iterator<@Nullable Object[]> open(ResultPage page) throws SQLException {
        try {
            return page.rows(result.columns().size()).iterator();
        } catch (SqlProtocolException e) {
            throw JdbcErrors.of(JdbcErrors.GENERAL, String.valueOf(e.getMessage()), e);
        }
    }
}
