package io.quorate.durability.files;

import static io.quorate.durability.files.StorageSamples.describe;
import static io.quorate.durability.files.StorageSamples.hash;
import static org.assertj.core.api.Assertions.assertThat;

import io.quorate.crypto.Digest;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.LogRecord;
import io.quorate.protocol.vote.VoteSubject;
import io.quorate.protocol.vote.VotingState;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random work, crashes and damage, checked against a list of the states that the log has been through. */
class LogModelTest {
    @Property(tries = 1500, seed = "1")
    void crashesForgetNothingSyncedAndAreNeverALoss(@ForAll long seed) {
        new Run(seed, false, false).run();
    }

    @Property(tries = 700, seed = "2")
    void unsyncedModeForgetsOnlyWithALossAndOnlyByAPowerCut(@ForAll long seed) {
        new Run(seed, true, false).run();
    }

    @Property(tries = 1000, seed = "3")
    void damageForgetsOnlyWithALoss(@ForAll long seed) {
        new Run(seed, seed % 3 == 0, true).run();
    }

    private static final class Run {
        private final Random random;
        private final SimulatedStorage machine;
        private final boolean changesMode;
        private final boolean flipsBits;

        /** The votes after each ticket of this process. */
        private final List<String> states = new ArrayList<>(List.of(describe(VotingState.NONE)));

        private final NavigableMap<Long, String> decisions = new TreeMap<>();
        private long discarded;

        /** Decisions up to here may have been damaged. */
        private long damagedThrough;

        private int promised;
        private boolean mayBeUnsynced;
        private boolean mayLose;
        private long regency;
        private Batch proposed;

        Run(long seed, boolean changesMode, boolean flipsBits) {
            this.random = new Random(seed);
            this.machine = new SimulatedStorage(seed, 1024 << random.nextInt(5));
            this.changesMode = changesMode;
            this.flipsBits = flipsBits;
        }

        void run() {
            boolean flipped = false;
            for (int life = 0; life < 8; life++) {
                recover(flipped);
                boolean fails = random.nextBoolean();
                if (fails) {
                    machine.disk.failAfter(random.nextInt(60));
                }
                for (int steps = random.nextInt(120); steps > 0; steps--) {
                    step();
                }
                assertThat(machine.failures).hasSizeLessThanOrEqualTo(fails ? 1 : 0);
                flipped = flipsBits && !fails && random.nextBoolean();
                stop(fails, flipped);
            }
        }

        private void stop(boolean fails, boolean flips) {
            if (flips) {
                // Until the offset of the last sync is recorded, no log can tell damage below it from a torn write.
                machine.drain();
            }
            promised = (int) machine.syncedTicket;
            if (random.nextInt(4) == 0) {
                machine.storage.close();
                if (!fails) {
                    promised = states.size() - 1;
                    mayBeUnsynced = false;
                }
            }
            crash(!flips);
            if (flips) {
                assertThat(machine.disk.flipBit(SimulatedStorage.PLACE.logDirectory()))
                        .isTrue();
                mayLose = true;
                damagedThrough = Math.max(damagedThrough, machine.votes.decided() + 1);
            }
        }

        private void crash(boolean mayCutPower) {
            if (mayCutPower && random.nextBoolean()) {
                machine.disk.powerCut();
                mayLose |= mayBeUnsynced;
            } else {
                machine.disk.killProcess();
            }
        }

        private void recover(boolean flipped) {
            VotingState votes = null;
            while (votes == null) {
                boolean synced = !changesMode || random.nextBoolean();
                mayBeUnsynced |= !synced;
                machine.disk.failAfter(random.nextBoolean() ? random.nextInt(12) : Integer.MAX_VALUE);
                try {
                    votes = machine.open(synced);
                    mayBeUnsynced = !synced;
                } catch (UncheckedIOException e) {
                    assertThat(e).hasMessageContaining("Input/output error");
                    crash(!flipped);
                }
            }
            machine.disk.failAfter(Integer.MAX_VALUE);
            if (mayLose && votes.lost()) {
                damagedThrough = Math.max(damagedThrough, votes.decided() + 1);
            } else {
                assertThat(states.subList(promised, states.size())).contains(describe(votes));
            }
            for (long instance : decisions.keySet()) {
                if (instance > votes.decided()) {
                    assertThat(machine.log.decision(instance)).isNull();
                } else {
                    check(instance);
                }
            }
            decisions.tailMap(votes.decided(), false).clear();
            states.clear();
            states.add(describe(votes));
            mayLose = false;
            proposed = votes.lock() == null ? null : votes.lock().batch();
        }

        private void check(long instance) {
            Decision decision = machine.log.decision(instance);
            if (decision != null || instance > Math.max(discarded, damagedThrough)) {
                assertThat(hash(decision)).isEqualTo(decisions.getOrDefault(instance, "none"));
            }
        }

        private void step() {
            long decided = machine.votes.decided();
            switch (random.nextInt(20)) {
                case 0, 1 -> {
                    proposed = null;
                    append(new LogRecord.Proposed(batch()));
                }
                case 2, 3 -> append(StorageSamples.locked(batch(), regency));
                case 4, 5, 6 -> {
                    LogRecord.Decided record = StorageSamples.decided(batch());
                    decisions.put(decided + 1, hash(record.decision()));
                    append(record);
                }
                case 7 -> append(rareRecord(decided));
                case 8, 9, 10 -> machine.log.sync();
                case 11 -> {
                    long through = Math.max(0, decided + 1 - random.nextInt(6));
                    discarded = Math.max(discarded, through);
                    machine.log.discardThrough(through);
                }
                case 12 -> check(random.nextLong(decided + 2) + 1);
                default -> {
                    if (!machine.tasks.isEmpty()) {
                        (random.nextInt(4) == 0 ? machine.tasks.removeLast() : machine.tasks.remove()).run();
                    }
                }
            }
        }

        private LogRecord rareRecord(long decided) {
            return switch (random.nextInt(4)) {
                case 0 ->
                    new LogRecord.Skipped(
                            StorageSamples.certificate(VoteSubject.Kind.ACCEPT, 0, decided + 3, Digest.ZERO));
                case 1 -> new LogRecord.Loss(random.nextInt(8) == 0);
                default -> machine.votes.lost() ? new LogRecord.Loss(false) : StorageSamples.entered(++regency);
            };
        }

        private Batch batch() {
            long instance = machine.votes.decided() + 1;
            if (proposed == null || proposed.instance() != instance) {
                int bytes = random.nextInt(random.nextInt(15) == 0 ? 2 * machine.segmentBytes : 400);
                proposed = StorageSamples.batch(instance, StorageSamples.bytes(random.nextLong(), bytes));
            }
            return proposed;
        }

        private void append(LogRecord record) {
            assertThat(machine.append(record)).isEqualTo(states.size());
            states.add(describe(machine.votes));
        }
    }
}
