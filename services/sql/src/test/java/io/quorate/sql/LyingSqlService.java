package io.quorate.sql;

import io.quorate.Command;
import io.quorate.DirectCall;
import io.quorate.Query;
import io.quorate.QuorateException;
import io.quorate.Service;
import io.quorate.Step;
import io.quorate.jdbc.protocol.ResultColumn;
import io.quorate.jdbc.protocol.ResultPager;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * The SQL service of a replica that executes ordered commands correctly, but answers direct queries with a row in which every
 * value is {@link #LIE}.
 *
 * <p>A test in the same JVM says when it lies through {@link #lyingWhile}. A test of real processes names one of the nested
 * classes as every replica's service, and picks the liar by ending a query with the {@link #comment} for that process.
 */
public class LyingSqlService implements Service {
    public static final long LIE = 1_000_000;

    /** What a process logs after its first lie. */
    public static final String CONFESSION = "This replica has lied about a query.";

    /** Lies as the master of a transaction, with one column. */
    public static final class AsMaster extends LyingSqlService {
        public AsMaster() {
            super(new SqlService(), markedQuery(SqlRequest.Speculate.class, SqlRequest.Speculate::sql, "N"));
        }
    }

    /** Lies about queries on a snapshot, with two columns. */
    public static final class OnSnapshots extends LyingSqlService {
        public OnSnapshots() {
            super(new SqlService(), markedSnapshotQuery());
        }
    }

    /** Does the same in the portable dialect. */
    public static final class OnPortableSnapshots extends LyingSqlService {
        public OnPortableSnapshots() {
            super(SqlService.portable(), markedSnapshotQuery());
        }
    }

    /** Handles a direct call, with or without the help of the honest service. */
    private interface CallHandler {
        void handle(DirectCall call, SqlService honest);
    }

    private final SqlService honest;
    private final CallHandler handler;

    private LyingSqlService(SqlService honest, CallHandler handler) {
        this.honest = honest;
        this.handler = handler;
    }

    /** Runs every direct call honestly, and then replaces the rows of its reply if {@code lying} says so. */
    static LyingSqlService lyingWhile(BooleanSupplier lying, AtomicInteger lies) {
        return new LyingSqlService(
                new SqlService(),
                (call, honest) -> honest.onDirectCall(
                        withReplyChanged(call, reply -> lying.getAsBoolean() ? falsified(reply, lies) : reply)));
    }

    /** Returns the ending of a query that makes the replica with this process id lie. */
    public static String comment(long pid) {
        return " /* " + pid + " lies */";
    }

    private static CallHandler markedSnapshotQuery() {
        return markedQuery(SqlRequest.ReadSnapshot.class, SqlRequest.ReadSnapshot::sql, "BALANCE", "MOVES");
    }

    /** Answers a marked query without running it, so that the lie tends to be the first reply that the driver gets. */
    private static <R extends SqlRequest> CallHandler markedQuery(
            Class<R> kind, Function<R, StatementCall> sql, String... labels) {
        String mark = comment(ProcessHandle.current().pid());
        List<ResultColumn> columns = Stream.of(labels)
                .map(label -> ResultColumn.of(label, SqlType.BIGINT))
                .toList();
        AtomicBoolean confessed = new AtomicBoolean();
        return (call, honest) -> {
            SqlRequest request = SqlRequest.decode(call.payload());
            if (!kind.isInstance(request)
                    || !sql.apply(kind.cast(request)).text().endsWith(mark)) {
                honest.onDirectCall(call);
                return;
            }
            call.reply(falseRow(columns));
            if (!confessed.getAndSet(true)) {
                LoggerFactory.getLogger(LyingSqlService.class).warn(CONFESSION);
            }
        };
    }

    private static DirectCall withReplyChanged(DirectCall call, UnaryOperator<byte[]> change) {
        return new DirectCall() {
            @Override
            public byte[] payload() {
                return call.payload();
            }

            @Override
            public String caller() {
                return call.caller();
            }

            @Override
            public long connection() {
                return call.connection();
            }

            @Override
            public void reply(byte[] result) {
                call.reply(change.apply(result));
            }

            @Override
            public void fail(QuorateException failure) {
                call.fail(failure);
            }
        };
    }

    private static byte[] falsified(byte[] reply, AtomicInteger lies) {
        if (!(SqlReply.decode(reply) instanceof SqlReply.Answer answer
                && answer.outcome() instanceof StatementOutcome.Rows rows)) {
            return reply;
        }
        lies.incrementAndGet();
        return falseRow(rows.columns());
    }

    private static byte[] falseRow(List<ResultColumn> columns) {
        ResultPager pager = new ResultPager(columns, (digest, page) -> {});
        pager.add(Collections.nCopies(columns.size(), LIE).toArray());
        return new SqlReply.Answer(0, pager.finish()).encode();
    }

    @Override
    public void onDirectCall(DirectCall call) {
        handler.handle(call, honest);
    }

    @Override
    public boolean executesEarly() {
        return honest.executesEarly();
    }

    @Override
    public byte[] execute(Command command) {
        return honest.execute(command);
    }

    @Override
    public void onNewCluster(String firstClient, Step step) {
        honest.onNewCluster(firstClient, step);
    }

    @Override
    public byte[] query(Query query) {
        return honest.query(query);
    }

    @Override
    public void snapshot(OutputStream out) throws IOException {
        honest.snapshot(out);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        honest.restore(in);
    }

    @Override
    public void onDisconnect(long connection) {
        honest.onDisconnect(connection);
    }

    @Override
    public void close() {
        honest.close();
    }
}
