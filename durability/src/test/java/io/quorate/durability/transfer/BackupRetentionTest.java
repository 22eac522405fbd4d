package io.quorate.durability.transfer;

import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.storage.Checkpoint;
import io.quorate.storage.CheckpointStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class BackupRetentionTest {
    private final ManualClock clock = new ManualClock();
    private final BackupRetention states = new BackupRetention(clock);
    private final Set<Integer> onDisk = new TreeSet<>();

    private final class Draft implements CheckpointStore.Draft {
        private final int number;

        Draft(int number) {
            this.number = number;
            onDisk.add(number);
        }

        @Override
        public OutputStream out() {
            return OutputStream.nullOutputStream();
        }

        @Override
        public InputStream read(long offset) {
            return InputStream.nullInputStream();
        }

        @Override
        public void publish(Checkpoint checkpoint) {
            throw new AssertionError("A replica could then start from a state without results");
        }

        @Override
        public void close() {
            onDisk.remove(number);
        }
    }

    private void write(int number) {
        states.add(new Checkpoint(new Digest(number, 0, 0, 0), 0, null, List.of()), new Draft(number));
    }

    private boolean read(String identity, int number) {
        return states.use(identity, new Digest(number, 0, 0, 0)) != null;
    }

    private void pass(long millis) throws IOException {
        clock.advance(millis);
        states.trim();
    }

    @Test
    void theTwoNewestWaitTwoMinutesForTheirReaders() throws IOException {
        List.of(1, 2, 3).forEach(this::write);
        pass(119_000);
        assertThat(onDisk).containsExactly(2, 3);
        pass(2000);
        assertThat(onDisk).isEmpty();
        assertThat(read("ada", 3)).isFalse();
    }

    @Test
    void anIdentityThatOrdersAndReadsWithoutEndPushesOutNobodyElses() throws IOException {
        write(1);
        assertThat(read("ada", 1)).isTrue();
        for (int number = 2; number <= 20; number++) {
            write(number);
            for (int older = number; older > 0; older--) {
                read("eve", older);
            }
            pass(1000);
            assertThat(onDisk).contains(1).hasSizeLessThanOrEqualTo(4);
        }
    }

    @Test
    void identitiesCannotKeepAThirdStateByTakingTurns() throws IOException {
        write(1);
        assertThat(read("first", 1)).isTrue();
        List.of(2, 3).forEach(this::write);
        for (int minute = 1; minute <= 10; minute++) {
            assertThat(read("first", 1)).isTrue();
            read("reader " + minute, 1);
            List.of(2, 3).forEach(newer -> read("other", newer));
            pass(60_000);
        }
        read("reader 11", 1);
        pass(1000);
        assertThat(onDisk).containsExactly(2, 3);
    }

    @Test
    void twoSlowBackupsOfOneIdentityBothFinish() throws IOException {
        List.of(1, 2).forEach(this::write);
        for (int minute = 1; minute <= 60; minute++) {
            assertThat(List.of(read("ada", 1), read("ada", 2))).containsOnly(true);
            pass(60_000);
        }
    }

    @Test
    void noMoreThanEightAreKeptHoweverManyIdentitiesRead() throws IOException {
        for (int number = 1; number <= 20; number++) {
            write(number);
            assertThat(read("reader " + number, number)).isTrue();
            pass(250);
        }
        assertThat(onDisk).containsExactly(13, 14, 15, 16, 17, 18, 19, 20);
    }

    @Test
    void aPinnedStateThatIsPushedOutLeavesTheHeap() throws IOException {
        write(1);
        WeakReference<Object> oldest = new WeakReference<>(states.use("reader 1", new Digest(1, 0, 0, 0)).draft);
        for (int number = 2; number <= 9; number++) {
            write(number);
            read("reader " + number, number);
            pass(250);
        }
        System.gc();
        assertThat(oldest.get()).isNull();
    }
}
