package io.quorate.testkit.simulation.clients;

import io.quorate.crypto.Digest;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import io.quorate.testkit.simulation.cluster.SimulationContext;
import io.quorate.testkit.simulation.service.HashService;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/**
 * Downloads a backup, chunk by chunk, from one replica that has reported its digest. If that replica never lied, the
 * run fails unless the bytes match the digest and hold a state that the commands lead to. The download just stops when
 * a message is lost, where a real client would turn to another replica.
 */
final class SimulatedBackupFetch {
    private final SimulationContext context;
    private final int client;
    private final int replica;
    private final long instance;
    private final Digest digest;
    private final long bytes;
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();

    SimulatedBackupFetch(SimulationContext context, int client, int replica, long instance, Digest digest, long bytes) {
        this.context = context;
        this.client = client;
        this.replica = replica;
        this.instance = instance;
        this.digest = digest;
        this.bytes = bytes;
    }

    void askNext() {
        context.network.send(client, replica, new FetchChunk(digest, received.size()));
    }

    void onChunk(Chunk chunk) {
        if (!chunk.checkpoint().equals(digest) || chunk.offset() != received.size() || chunk.bytes().length == 0) {
            return;
        }
        received.writeBytes(chunk.bytes());
        if (received.size() < bytes) {
            askNext();
        } else if (!context.orderingLiars.contains(replica) && !context.everLied.contains(replica)) {
            check(received.toByteArray());
        }
    }

    private void check(byte[] state) {
        if (!Digest.of(state).equals(digest)) {
            context.world.fail("Replica " + replica + " sent a backup that is not the state which it described");
            return;
        }
        context.checkpoints.onBackup(replica, instance, ByteBuffer.wrap(state).getLong(HashService.find(state)));
        context.world.trace().detail(client, () -> "has a backup from replica " + replica);
        context.backups++;
    }
}
