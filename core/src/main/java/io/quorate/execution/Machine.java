package io.quorate.execution;

import static java.util.Objects.requireNonNull;

import io.quorate.Service;
import io.quorate.chain.Batch;
import io.quorate.chain.Decision;
import io.quorate.chain.Order;
import io.quorate.chain.ViewChain;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.Session;
import io.quorate.ledger.SilenceClock;
import io.quorate.membership.Genesis;
import io.quorate.message.Result;
import io.quorate.storage.Checkpoint;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The replicated state machine: the user's service together with the library's own replicated state. Replicas that run
 * the same batches on it get the same results and write the same checkpoint bytes. It does no input or output of its
 * own, so live execution, state transfer and offline salvage all use it.
 *
 * <p>Each batch takes two calls: {@link #run}, which may come before the decision, and then {@link #commit}.
 *
 * <p>Its methods throw {@code LocalFailureException} when the service fails, and {@link IOException} only when the
 * storage does. After either, the state is undefined until {@link #restore} succeeds. The exception is a failure of the
 * stream given to {@link #saveBackup}, which leaves the state intact.
 */
public final class Machine {
    private final GuardedService service;
    private final Genesis genesis;
    private final Set<Long> skipped;
    private final MessageDigest running = Digest.sha256();
    private final Packer packer = new Packer(running);
    private Preamble state;

    /** Starts at instance 0, with the service as it is. */
    public Machine(Service service, Genesis genesis, Set<Long> skipped, BooleanSupplier stopping) {
        this.service = new GuardedService(service, stopping);
        this.genesis = genesis;
        this.skipped = skipped;
        this.state = new Preamble(new Ledger(genesis.view(), 0), new Replies());
    }

    public Ledger ledger() {
        return state.ledger;
    }

    /** The running digest of all results so far, by which replicas detect divergence. */
    Digest results() {
        return state.results;
    }

    Replies replies() {
        return state.replies;
    }

    /** The size of the results that clients have not acknowledged. */
    long resultBytes() {
        return state.replies.bytes() + state.agenda.parking().answerBytes();
    }

    Agenda agenda() {
        return state.agenda;
    }

    GuardedService service() {
        return service;
    }

    /**
     * The agreed time at which a batch is next needed for a session that the service knows: either the session expires,
     * or it waits for a parked command and may be found silent. Sessions that came from a backup are due at once.
     */
    long nextExpiryMillis() {
        SilenceClock silence = state.ledger.silence();
        long earliest = Long.MAX_VALUE;
        for (Origin origin : state.agenda.parking().origins()) {
            Session session = state.ledger.session(origin.id());
            earliest = Math.min(
                    earliest, session == null ? state.ledger.agreedMillis() + 1 : Ledger.expiryMillis(session));
            if (session != null
                    && state.ledger.agreedHeap() != null
                    && !silence.isSilent(session)
                    && state.agenda.parking().isWaiting(origin.number())) {
                earliest = Math.min(earliest, silence.nextTickMillis());
            }
        }
        return earliest;
    }

    boolean mayBackUp(String identity) {
        return identity.equals(Order.ADMINISTRATOR) || service.mayBackUp(identity, 0, 0);
    }

    /** Runs and commits the next decision, without producing replies, checkpoints or charges. */
    public void replay(Decision decision) throws IOException {
        commit(decision, run(decision.batch(), Costs.IGNORED));
    }

    /** Executes the next batch, which need not be decided yet. */
    BatchEffects run(Batch batch, Costs costs) {
        service.requireSupportFor(state.ledger.view());
        BatchEffects effects = new BatchEffects();
        running.reset();
        running.update(state.results.toBytes());
        BatchRun run = new BatchRun(genesis, service, state, packer, batch, skipped, effects, costs);
        state.ledger.apply(batch, run);
        run.finish();
        for (Parked command : effects.answeredLate) {
            Part answer = requireNonNull(command.answer());
            running.update(Digest.of(sink -> sink.putLong(command.ticket()).put(answer.brief()))
                    .toBytes());
        }
        state.results = Digest.finish(running);
        return effects;
    }

    /**
     * Completes the batch that was just run, now that it is decided. An audit's digest is mixed into the running digest
     * of results, so a replica whose state is wrong is detected even if all its results were right.
     *
     * @return the description of the audited state, if the batch held an audit
     */
    @Nullable
    Checkpoint commit(Decision decision, BatchEffects effects) throws IOException {
        state.ledger.certify(decision);
        service.requireSupportFor(state.ledger.view());
        if (effects.auditors.isEmpty()) {
            return null;
        }
        Checkpoint audited = effects.audit ? save(OutputStream.nullOutputStream()) : null;
        if (audited != null) {
            state.results = Digest.of(sink -> sink.put(state.results).put(audited.digest()));
        }
        long now = state.ledger.agreedMillis();
        if (state.ledger.agreedHeap() == null) {
            effects.snapshotBytes = audited == null ? snapshotBytes(false) : audited.bytes();
            state.rests.restByIdentity(effects.auditors, effects.snapshotBytes, now);
        } else {
            effects.snapshotBytes =
                    (audited == null ? 0 : audited.bytes()) + (effects.backup ? snapshotBytes(true) : 0);
            state.rests.rest(effects.auditors, effects.snapshotBytes, now);
        }
        return audited;
    }

    /** Measures the service's snapshot. If {@code whole}, the library's part of a backup is counted too. */
    private long snapshotBytes(boolean whole) throws IOException {
        long[] bytes = {0};
        OutputStream counter = new OutputStream() {
            @Override
            public void write(int value) {
                bytes[0]++;
            }

            @Override
            public void write(byte[] source, int offset, int length) {
                bytes[0] += length;
            }
        };
        if (whole) {
            state.writeWithoutResults(counter);
        }
        service.snapshot(counter);
        return bytes[0];
    }

    /** Answers an unordered query from the current state. */
    Result answer(String caller, byte[] question, int maxReplyBytes) {
        return service.query(caller, question, Moment.of(state.ledger), 0, maxReplyBytes);
    }

    /** Writes the whole state, and returns its digest, size and proofs. */
    public Checkpoint save(OutputStream out) throws IOException {
        HashingOutput hashing = new HashingOutput(out);
        state.write(hashing);
        return addSnapshot(hashing);
    }

    /**
     * Writes the state without the results that clients have not acknowledged. A new cluster has no use for them, and
     * any client could otherwise enlarge them until each backup paused even a small service for seconds.
     */
    public Checkpoint saveBackup(OutputStream out) throws IOException {
        HashingOutput hashing = new HashingOutput(out);
        state.writeWithoutResults(hashing);
        return addSnapshot(hashing);
    }

    private Checkpoint addSnapshot(HashingOutput hashing) throws IOException {
        service.snapshot(hashing);
        return new Checkpoint(
                hashing.finish(),
                hashing.bytes(),
                state.ledger.decision(),
                state.ledger.views().proofs());
    }

    /** Replaces the whole state. The caller must already have verified the checkpoint's proofs. */
    public void restore(InputStream in, Checkpoint checkpoint) throws IOException, MalformedException {
        Preamble read = Preamble.read(in);
        read.ledger.anchor(new ViewChain(genesis.view(), checkpoint.views()), checkpoint.decision());
        service.requireSupportFor(read.ledger.view());
        state = read;
        service.restore(in);
    }
}
