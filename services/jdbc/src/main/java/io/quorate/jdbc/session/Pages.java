package io.quorate.jdbc.session;

import io.quorate.jdbc.errors.Errors;
import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Digest;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Page;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.SqlProtocolException;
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
final class Pages implements Cursor {
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(2);

    /**
     * Has the replicas compute a result's pages again after all have lost them, if that is possible without changing
     * any data.
     */
    interface Source {
        void remake(Wait wait) throws SQLException;
    }

    private final Session session;
    private final Database database;
    private final Outcome.Rows result;
    private final Source source;
    private Iterator<@Nullable Object[]> rows;
    private int fetched;

    /** The replica that gave the last page, which is asked first for the next. */
    private @Nullable Integer supplier;

    Pages(Session session, Database database, Outcome.Rows result, Source source) throws SQLException {
        this.session = session;
        this.database = database;
        this.result = result;
        this.source = source;
        this.rows = open(result.first());
    }

    @Override
    public List<Column> columns() {
        return result.columns();
    }

    @Override
    public @Nullable Object @Nullable [] next() throws SQLException {
        while (!rows.hasNext()) {
            if (fetched == result.later().size()) {
                return null;
            }
            Wait wait = session.newWait(0);
            rows = open(session.during(wait, () -> fetch(result.later().get(fetched), wait)));
            fetched++;
        }
        return rows.next();
    }

    private Page fetch(Digest digest, Wait wait) throws SQLException {
        Page page = askAround(digest, wait, FIRST_PATIENCE);
        if (page == null) {
            source.remake(wait);
            page = askAround(digest, wait, wait.remaining().dividedBy(2));
        }
        if (page == null) {
            throw Errors.of(
                    Errors.RESULT_GONE, "No replica has the rest of this result any longer. Run the statement again.");
        }
        return page;
    }

    private @Nullable Page askAround(Digest digest, Wait wait, Duration patience) throws SQLException {
        List<Integer> replicas = database.masters().ranked();
        if (supplier != null && replicas.remove(supplier)) {
            replicas.add(0, supplier);
        }
        for (int replica : replicas) {
            CompletableFuture<byte[]> call =
                    database.direct(replica, new Request.Fetch(digest), wait.remaining(patience));
            wait.await(call, wait.remaining(patience));
            Page page =
                    call.isDone() && !call.isCompletedExceptionally() ? verified(call.join(), digest, replica) : null;
            if (page != null) {
                supplier = replica;
                return page;
            }
            if (wait.isOver()) {
                throw wait.failure(null, false);
            }
        }
        return null;
    }

    private @Nullable Page verified(byte[] bytes, Digest digest, int replica) {
        try {
            Reply reply = Reply.decode(bytes);
            if (reply instanceof Reply.Fetched given && given.page().digest().equals(digest)) {
                return given.page();
            }
            if (reply != Reply.Signal.LOST) {
                database.masters().avoid(replica, "it sent a false page");
            }
        } catch (SqlProtocolException e) {
            database.masters().avoid(replica, "its reply is malformed");
        }
        return null;
    }

    private Iterator<@Nullable Object[]> open(Page page) throws SQLException {
        try {
            return page.rows(result.columns().size()).iterator();
        } catch (SqlProtocolException e) {
            throw Errors.of(Errors.GENERAL, String.valueOf(e.getMessage()), e);
        }
    }
}
