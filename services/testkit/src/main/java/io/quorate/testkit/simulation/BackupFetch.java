package io.quorate.testkit.simulation;

import io.quorate.crypto.Digest;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/**
 * Fetches the backup that a client has ordered from one replica that has described it, and holds a correct replica
 * to that description. It gives up when a message is lost, where a real backup would turn to another replica.
 */
final class BackupFetch {
    private final Stage stage;
    private final int client;
    private final int replica;
    private final long instance;
    private final Digest digest;
    private final long bytes;
    private final ByteArrayOutputStream received = new ByteArrayOutputStream();

    BackupFetch(Stage stage, int client, int replica, long instance, Digest digest, long bytes) {
        this.stage = stage;
        this.client = client;
        this.replica = replica;
        this.instance = instance;
        this.digest = digest;
        this.bytes = bytes;
    }

    void askNext() {
        stage.wires.send(client, replica, new FetchChunk(digest, received.size()));
    }

    void onChunk(Chunk chunk) {
        if (!chunk.checkpoint().equals(digest) || chunk.offset() != received.size() || chunk.bytes().length == 0) {
            return;
        }
        received.writeBytes(chunk.bytes());
        if (received.size() < bytes) {
            askNext();
        } else if (!stage.traitors.contains(replica) && !stage.everLied.contains(replica)) {
            check(received.toByteArray());
        }
    }

    private void check(byte[] state) {
        if (!Digest.of(state).equals(digest)) {
            stage.world.fail("Replica " + replica + " sent a backup that is not the state which it described");
            return;
        }
        stage.checkpoints.onBackup(replica, instance, ByteBuffer.wrap(state).getLong(HashService.find(state)));
        stage.world.trace().detail(client, () -> "has a backup from replica " + replica);
        stage.backups++;
    }
}
