package io.quorate.sql;

import io.quorate.Client;
import io.quorate.jdbc.protocol.SqlReply;
import io.quorate.jdbc.protocol.SqlRequest;
import io.quorate.jdbc.protocol.StatementCall;
import io.quorate.jdbc.protocol.StatementOutcome;
import io.quorate.jdbc.protocol.TransactionStep;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** One transaction spoken in the protocol itself, for what the driver hides or would never send. */
final class ProtocolTransaction {
    final List<TransactionStep> steps = new ArrayList<>();
    final UUID transaction = UUID.randomUUID();

    private final UUID speculation = UUID.randomUUID();
    private final Client client;
    private int held;

    ProtocolTransaction(Client client) {
        this.client = client;
    }

    /** Sends a statement to the master, which may leave it waiting. */
    CompletableFuture<SqlReply> send(String text) {
        return send(text, 0);
    }

    CompletableFuture<SqlReply> send(String text, long after) {
        StatementCall sql = StatementCall.of(text);
        List<TransactionStep> rest = List.copyOf(steps.subList(held, steps.size()));
        return client.submitTo(
                        0, new SqlRequest.Speculate(transaction, speculation, after, held, rest, sql, false).encode())
                .thenApply(bytes -> {
                    SqlReply reply = SqlReply.decode(bytes);
                    if (reply instanceof SqlReply.Answer answer) {
                        steps.add(new TransactionStep.Ran(sql, answer.outcome().digest()));
                    }
                    held = reply instanceof SqlReply.Answer || reply instanceof SqlReply.NeedsReservation
                            ? steps.size()
                            : 0;
                    return reply;
                });
    }

    /** Runs a statement to its outcome, with whatever reservations it needs. */
    StatementOutcome run(String text) {
        SqlReply reply = send(text).join();
        while (reply instanceof SqlReply.NeedsReservation needs) {
            SqlReply.Reserved reserved = (SqlReply.Reserved)
                    order(new SqlRequest.Reserve(transaction, needs.wish(), text, 1, steps.size(), List.of()));
            steps.add(new TransactionStep.Granted(reserved.grant()));
            reply = send(text).join();
        }
        return ((SqlReply.Answer) reply).outcome();
    }

    SqlReply commit() {
        return order(new SqlRequest.Commit(transaction, speculation, steps, true));
    }

    void abandon() {
        client.submitTo(0, new SqlRequest.Abandon(speculation).encode()).join();
    }

    SqlReply order(SqlRequest request) {
        return SqlReply.decode(client.invoke(request.encode()));
    }
}
