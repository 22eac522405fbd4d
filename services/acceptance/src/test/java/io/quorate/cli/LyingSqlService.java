package io.quorate.cli;

import io.quorate.DirectCall;
import io.quorate.jdbc.protocol.Column;
import io.quorate.jdbc.protocol.Pager;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.SqlType;
import io.quorate.sql.SqlService;
import java.util.List;

/** The SQL service, but as master it answers with a million to a query whose comment names its process. */
public final class LyingSqlService extends SqlLiar {
    static final long LIE = 1_000_000;

    public LyingSqlService() {
        super(new SqlService());
    }

    static String comment(long pid) {
        return " /* " + pid + " lies */";
    }

    @Override
    public void onDirectCall(DirectCall call) {
        if (Request.decode(call.payload()) instanceof Request.Speculate asked
                && asked.sql().text().endsWith(comment(ProcessHandle.current().pid()))) {
            Pager pager = new Pager(
                    List.of(new Column("N", "N", "", SqlType.BIGINT, 19, 0, Column.Nullability.UNKNOWN, false)),
                    (digest, page) -> {});
            pager.add(new Object[] {LIE});
            call.reply(new Reply.Answer(0, pager.finish()).encode());
        } else {
            honest.onDirectCall(call);
        }
    }
}
