package io.quorate.cli;

import io.quorate.DirectCall;
import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Pager;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.SqlService;
import java.util.List;
import org.slf4j.LoggerFactory;

/**
 * The SQL service, but it makes up the answer to a query on a snapshot whose comment names its process. It does so at
 * once, so its answer tends to be the first that the driver gets.
 */
public class SnapshotLiar extends SqlLiar {
    /** What its log says after the first lie. */
    static final String CONFESSION = "This replica has lied about a snapshot.";

    /** The same in the portable dialect. */
    public static final class Portable extends SnapshotLiar {
        public Portable() {
            super(SqlService.portable());
        }
    }

    private final String comment =
            LyingSqlService.comment(ProcessHandle.current().pid());
    private boolean confessed;

    public SnapshotLiar() {
        this(new SqlService());
    }

    private SnapshotLiar(SqlService honest) {
        super(honest);
    }

    @Override
    public void onDirectCall(DirectCall call) {
        if (!(Request.decode(call.payload()) instanceof Request.ReadSnapshot read
                && read.sql().text().endsWith(comment))) {
            honest.onDirectCall(call);
            return;
        }
        Pager pager = new Pager(
                List.of(Column.of("BALANCE", SqlType.BIGINT), Column.of("MOVES", SqlType.BIGINT)),
                (digest, page) -> {});
        pager.add(new Object[] {LyingSqlService.LIE, LyingSqlService.LIE});
        call.reply(new Reply.Answer(0, pager.finish()).encode());
        if (!confessed) {
            confessed = true;
            LoggerFactory.getLogger(SnapshotLiar.class).warn(CONFESSION);
        }
    }
}
