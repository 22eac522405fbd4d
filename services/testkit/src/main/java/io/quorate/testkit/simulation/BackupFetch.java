package io.quorate.testkit.simulation;

import io.quorate.crypto.Digest;
import io.quorate.message.TransferMessage.Chunk;
import io.quorate.message.TransferMessage.FetchChunk;
import java.security.MessageDigest;

/**
 * Fetches the checkpoint that a client has ordered from one replica that has described it, and holds a correct replica
 * to that description. It gives up when a message is lost, where a real backup would turn to another replica.
 */
final class BackupFetch {
    private final Stage stage;
    private final int client;
    private final int replica;
    private final Digest digest;
    private final long bytes;
    private final MessageDigest hash = Digest.sha256();
    private long received;

    BackupFetch(Stage stage, int client, int replica, Digest digest, long bytes) {
        this.stage = stage;
        this.client = client;
        this.replica = replica;
        this.digest = digest;
        this.bytes = bytes;
    }

    void askNext() {
        stage.wires.send(client, replica, new FetchChunk(digest, received));
    }

    void onChunk(Chunk chunk) {
        if (!chunk.checkpoint().equals(digest) || chunk.offset() != received || chunk.bytes().length == 0) {
            return;
        }
        hash.update(chunk.bytes());
        received += chunk.bytes().length;
        if (received < bytes) {
            askNext();
        } else if (Digest.finish(hash).equals(digest)) {
            stage.world.trace().detail(client, () -> "has a backup from replica " + replica);
            stage.backups++;
        } else if (!stage.traitors.contains(replica) && !stage.everLied.contains(replica)) {
            stage.world.fail("Replica " + replica + " sent a backup that is not the checkpoint which it described");
        }
    }
}
