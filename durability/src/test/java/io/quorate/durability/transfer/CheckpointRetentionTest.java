package io.quorate.durability.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.FaultModel;
import io.quorate.crypto.Digest;
import io.quorate.host.ReplicaHost;
import io.quorate.membership.KnownView;
import io.quorate.membership.View;
import io.quorate.protocol.vote.QuorumCertificate;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.MemoryStorage;
import io.quorate.storage.Storage;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckpointRetentionTest {
    private static final View NOBODY =
            new View(0, 1, 0, FaultModel.BYZANTINE, null, 0, List.of(), List.of(), List.of());

    private final ManualClock clock = new ManualClock();
    private final Storage storage = new MemoryStorage();
    private final CheckpointRetention retention = new CheckpointRetention(
            new ReplicaHost(null, new KnownView(NOBODY), null, clock, null, null, storage, event -> {}));

    private Checkpoint publish(long instance) throws IOException {
        Digest digest = new Digest(instance, 0, 0, 0);
        QuorumCertificate decision =
                new QuorumCertificate(new VoteSubject(VoteSubject.Kind.ACCEPT, 0, 0, instance, digest), List.of());
        Checkpoint checkpoint = new Checkpoint(digest, 0, decision, List.of());
        storage.checkpoints().create().publish(checkpoint);
        return checkpoint;
    }

    @Test
    void peersCannotKeepAnOldCheckpointByTakingTurns() throws IOException {
        Checkpoint old = publish(1);
        assertThat(retention.use(0, old.digest())).isEqualTo(old);
        publish(2);
        publish(3);
        for (int minute = 1; minute <= 11; minute++) {
            assertThat(retention.use(0, old.digest())).isEqualTo(old);
            retention.use(minute, old.digest());
            clock.advance(60_000);
            retention.trim();
        }
        assertThat(storage.checkpoints().list())
                .extracting(Checkpoint::instance)
                .containsExactly(3L, 2L);
    }
}
