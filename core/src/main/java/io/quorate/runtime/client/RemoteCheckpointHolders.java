package io.quorate.runtime.client;

import io.quorate.Client;
import io.quorate.ReplicaStatus;
import io.quorate.crypto.Digest;
import io.quorate.maintenance.BackupSource;
import io.quorate.membership.View;
import io.quorate.message.ClientMessage;
import io.quorate.message.ReplyMessage.AuditReport;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;

/** Lets a backup ask the replicas for their checkpoint's digest and chunks, over a client's connections. */
final class RemoteCheckpointHolders implements BackupSource {
    private final ClientEngine engine;
    private final Client client;
    private final LongSupplier checkpoint;
    private final long timeoutMillis;

    /** All questions about one checkpoint share this id, so that a late answer to an earlier question still counts. */
    private long pollId;

    RemoteCheckpointHolders(ClientEngine engine, Client client, LongSupplier checkpoint, long timeoutMillis) {
        this.engine = engine;
        this.client = client;
        this.checkpoint = checkpoint;
        this.timeoutMillis = timeoutMillis;
    }

    @Override
    public Digest clusterId() {
        return engine.genesis().id();
    }

    @Override
    public View view() {
        return engine.view();
    }

    @Override
    public long timeoutMillis() {
        return timeoutMillis;
    }

    @Override
    public long orderCheckpoint() {
        pollId = engine.nextPollId();
        return checkpoint.getAsLong();
    }

    @Override
    public Map<Integer, AuditReport> reports(List<Integer> replicas, long instance, long waitMillis) {
        long id = pollId;
        ReplicaPoll<AuditReport> poll = new ReplicaPoll<>(
                new ClientMessage.AskAudit(id, instance), AuditReport.class, report -> report.id() == id);
        return engine.ask(replicas, poll, engine.now() + waitMillis, waitMillis);
    }

    @Override
    public Set<Integer> workingToward(long instance) {
        return client.status().replicas().stream()
                .filter(row -> row.state() != ReplicaStatus.State.DOWN && row.executed() < instance)
                .map(ReplicaStatus::id)
                .collect(Collectors.toSet());
    }

    @Override
    public CompletableFuture<Optional<byte[]>> fetch(int replica, Digest digest, long offset, long waitMillis) {
        ReplicaPoll<Chunk> poll = new ReplicaPoll<>(
                new FetchChunk(digest, offset),
                Chunk.class,
                chunk -> chunk.offset() == offset && chunk.checkpoint().equals(digest));
        engine.startAsking(List.of(replica), poll, engine.now() + waitMillis, 0);
        return poll.outcome.thenApply(
                answers -> Optional.ofNullable(answers.get(replica)).map(Chunk::bytes));
    }
}
