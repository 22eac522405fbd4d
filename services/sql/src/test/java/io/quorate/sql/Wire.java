package io.quorate.sql;

import io.quorate.Client;
import io.quorate.jdbc.protocol.Outcome;
import io.quorate.jdbc.protocol.Reply;
import io.quorate.jdbc.protocol.Request;
import io.quorate.jdbc.protocol.Sql;
import io.quorate.jdbc.protocol.TransactionStep;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** One transaction spoken in the protocol itself, for what the driver hides or would never send. */
final class Wire {
    final List<TransactionStep> steps = new ArrayList<>();
    final UUID transaction = UUID.randomUUID();

    private final UUID speculation = UUID.randomUUID();
    private final Client client;
    private int held;

    Wire(Client client) {
        this.client = client;
    }

    /** Sends a statement to the master, which may leave it waiting. */
    CompletableFuture<Reply> send(String text) {
        return send(text, 0);
    }

    CompletableFuture<Reply> send(String text, long after) {
        Sql sql = Sql.of(text);
        List<TransactionStep> rest = List.copyOf(steps.subList(held, steps.size()));
        return client.submitTo(
                        0, new Request.Speculate(transaction, speculation, after, held, rest, sql, false).encode())
                .thenApply(bytes -> {
                    Reply reply = Reply.decode(bytes);
                    if (reply instanceof Reply.Answer answer) {
                        steps.add(new TransactionStep.Ran(sql, answer.outcome().digest()));
                    }
                    held = reply instanceof Reply.Answer || reply instanceof Reply.Needs ? steps.size() : 0;
                    return reply;
                });
    }

    /** Runs a statement to its outcome, with whatever reservations it needs. */
    Outcome run(String text) {
        Reply reply = send(text).join();
        while (reply instanceof Reply.Needs needs) {
            Reply.Reserved reserved = (Reply.Reserved)
                    order(new Request.Reserve(transaction, needs.wish(), text, 1, steps.size(), List.of()));
            steps.add(new TransactionStep.Granted(reserved.grant()));
            reply = send(text).join();
        }
        return ((Reply.Answer) reply).outcome();
    }

    Reply commit() {
        return order(new Request.Commit(transaction, speculation, steps, true));
    }

    void abandon() {
        client.submitTo(0, new Request.Abandon(speculation).encode()).join();
    }

    Reply order(Request request) {
        return Reply.decode(client.invoke(request.encode()));
    }
}
