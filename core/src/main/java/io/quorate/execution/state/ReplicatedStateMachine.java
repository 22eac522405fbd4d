package io.quorate.execution.state;

import static java.util.Objects.requireNonNull;

import io.quorate.Service;
import io.quorate.codec.MalformedException;
import io.quorate.crypto.Digest;
import io.quorate.execution.results.ResultPacker;
import io.quorate.execution.results.ResultPart;
import io.quorate.execution.results.UnacknowledgedResults;
import io.quorate.execution.service.BatchContext;
import io.quorate.execution.service.CallerSession;
import io.quorate.execution.service.GuardedService;
import io.quorate.execution.service.ParkedCommand;
import io.quorate.execution.service.TimersAndParked;
import io.quorate.ledger.Ledger;
import io.quorate.ledger.LedgerSession;
import io.quorate.ledger.SessionSilenceClock;
import io.quorate.membership.Genesis;
import io.quorate.message.RequestResult;
import io.quorate.protocol.batch.Batch;
import io.quorate.protocol.batch.IdentityKeyUpdate;
import io.quorate.protocol.vote.Decision;
import io.quorate.protocol.vote.ViewChain;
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
public final class ReplicatedStateMachine {
    private final GuardedService service;
    private final Genesis genesis;
    private final Set<Long> skipped;
    private final MessageDigest running = Digest.sha256();
    private final ResultPacker packer = new ResultPacker(running);
    private LibraryState state;

    /** Starts at instance 0, with the service as it is. */
    public ReplicatedStateMachine(Service service, Genesis genesis, Set<Long> skipped, BooleanSupplier stopping) {
        this.service = new GuardedService(service, stopping);
        this.genesis = genesis;
        this.skipped = skipped;
        this.state = new LibraryState(new Ledger(genesis.view(), 0), new UnacknowledgedResults());
    }

    public Ledger ledger() {
        return state.ledger;
    }

    /** The running digest of all results so far, by which replicas detect divergence. */
    public Digest results() {
        return state.results;
    }

    public UnacknowledgedResults replies() {
        return state.replies;
    }

    /** The size of the results that clients have not acknowledged. */
    public long resultBytes() {
        return state.replies.bytes() + state.timersAndParked.parkedCommands().answerBytes();
    }

    public TimersAndParked timersAndParked() {
        return state.timersAndParked;
    }

    public GuardedService service() {
        return service;
    }

    /**
     * The agreed time at which a batch is next needed for a session that the service knows: either the session expires,
     * or it waits for a parked command and may be found silent. Sessions that came from a backup are due at once.
     */
    public long nextExpiryMillis() {
        SessionSilenceClock silence = state.ledger.silence();
        long earliest = Long.MAX_VALUE;
        for (CallerSession origin : state.timersAndParked.parkedCommands().origins()) {
            LedgerSession session = state.ledger.session(origin.id());
            earliest = Math.min(
                    earliest, session == null ? state.ledger.agreedMillis() + 1 : Ledger.expiryMillis(session));
            if (session != null
                    && state.ledger.agreedHeap() != null
                    && !silence.isSilent(session)
                    && state.timersAndParked.parkedCommands().isWaiting(origin.number())) {
                earliest = Math.min(earliest, silence.nextTickMillis());
            }
        }
        return earliest;
    }

    public boolean mayBackUp(String identity) {
        return identity.equals(IdentityKeyUpdate.ADMINISTRATOR) || service.mayBackUp(identity, 0, 0);
    }

    /** Runs and commits the next decision, without producing replies, checkpoints or charges. */
    public void replay(Decision decision) throws IOException {
        commit(decision, run(decision.batch(), CostListener.IGNORED));
    }

    /** Executes the next batch, which need not be decided yet. */
    public BatchEffects run(Batch batch, CostListener costs) {
        service.requireSupportFor(state.ledger.view());
        BatchEffects effects = new BatchEffects();
        running.reset();
        running.update(state.results.toBytes());
        BatchExecutor run = new BatchExecutor(genesis, service, state, packer, batch, skipped, effects, costs);
        state.ledger.apply(batch, run);
        run.finish();
        for (ParkedCommand command : effects.answeredLate) {
            ResultPart answer = requireNonNull(command.answer());
            running.update(Digest.of(writer -> writer.putLong(command.ticket()).put(answer.brief()))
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
    public @Nullable Checkpoint commit(Decision decision, BatchEffects effects) throws IOException {
        state.ledger.certify(decision);
        service.requireSupportFor(state.ledger.view());
        if (effects.auditors.isEmpty()) {
            return null;
        }
        Checkpoint audited = effects.audit ? save(OutputStream.nullOutputStream()) : null;
        if (audited != null) {
            state.results = Digest.of(writer -> writer.put(state.results).put(audited.digest()));
        }
        long now = state.ledger.agreedMillis();
        if (state.ledger.agreedHeap() == null) {
            effects.snapshotBytes = audited == null ? snapshotBytes(false) : audited.bytes();
            state.snapshotLimit.startFirstReleaseCooldown(effects.auditors, effects.snapshotBytes, now);
        } else {
            effects.snapshotBytes =
                    (audited == null ? 0 : audited.bytes()) + (effects.backup ? snapshotBytes(true) : 0);
            state.snapshotLimit.startCooldown(effects.auditors, effects.snapshotBytes, now);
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
    public RequestResult answer(String caller, byte[] question, int maxReplyBytes) {
        return service.query(caller, question, BatchContext.of(state.ledger), 0, maxReplyBytes);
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
        LibraryState read = LibraryState.read(in);
        read.ledger.attachProofs(new ViewChain(genesis.view(), checkpoint.views()), checkpoint.decision());
        service.requireSupportFor(read.ledger.view());
        state = read;
        service.restore(in);
    }
}
