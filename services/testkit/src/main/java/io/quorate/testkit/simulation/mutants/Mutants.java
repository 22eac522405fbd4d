package io.quorate.testkit.simulation.mutants;

import java.util.List;

/** The bugs. If the simulator misses one, it is the simulator that has to change. */
public final class Mutants {
    public static final List<Mutant> ALL = List.of(
            new Mutant(
                    "quorum-one-too-small",
                    "membership/Quorum",
                    "(n + liars()) / 2 + 1",
                    "Math.max(1, (n + liars()) / 2)"),
            new Mutant("quorum-ignores-liars", "membership/Quorum", "(n + liars()) / 2 + 1", "n / 2 + 1"),
            new Mutant(
                    "accept-before-sync",
                    "ordering/consensus/Consensus",
                    "&& journal.isSynced(unsentAccepts.getFirst().ticket())",
                    ""),
            new Mutant(
                    "no-fence",
                    "ordering/consensus/RestartFence",
                    "inView == view && inRegency == regency && instance <= through",
                    "false"),
            new Mutant(
                    "fence-one-too-low",
                    "ordering/consensus/RestartFence",
                    "instance <= through",
                    "instance < through"),
            new Mutant(
                    "stopdata-before-sync", "ordering/leaderchange/LeaderChange", "|| !journal.isRegencySynced()", ""),
            new Mutant("lost-replica-votes", "ordering/consensus/Consensus", "!self.mayVote()", "false"),
            new Mutant(
                    "sync-ignores-lock",
                    "ordering/consensus/RegencyStart",
                    "highest == null ? null : highest.digest()",
                    "null"),
            new Mutant(
                    "follower-ignores-sync",
                    "ordering/consensus/Consensus",
                    "judge(start.boundAt(instance))",
                    "judge(null)"),
            new Mutant(
                    "regency-unsigned",
                    "protocol/vote/VoteSignatures",
                    ".put(clusterId).put(subject)",
                    ".put(clusterId).put(new VoteSubject(subject.kind(), subject.view(), 0, subject.instance(), subject.digest()))"),
            new Mutant(
                    "kind-unsigned",
                    "protocol/vote/VoteSignatures",
                    ".put(clusterId).put(subject)",
                    ".put(clusterId).put(subject.as(VoteSubject.Kind.WRITE))"),
            new Mutant(
                    "voter-counted-twice",
                    "protocol/vote/VoteSignatures",
                    "if (!voters.add(vote.voter()) || !isGenuine(view, subject, vote))",
                    "if (!voters.add(voters.size()) || !isGenuine(view, subject, vote))"),
            new Mutant(
                    "fetched-log-unproven",
                    "ledger/Ledger",
                    "&& signatures.decides(view(), header, next.certificate())",
                    ""),
            new Mutant(
                    "checkpoint-unvouched",
                    "durability/transfer/CheckpointSurvey",
                    "genesis ? 0 : view.quorum().liars()",
                    "0"),
            new Mutant(
                    "read-does-not-wait",
                    "ordering/consensus/Consensus",
                    "+ (journal.votes().lock() == null ? 0 : 1)",
                    ""),
            new Mutant("read-on-f-plus-one", "client/InFlightRead", "ReplyTally.ofQuorum(", "ReplyTally.ofVouchers("),
            new Mutant(
                    "alike-read-on-f-plus-one",
                    "client/InFlightRead",
                    "replicas.quorum().reachedBy(uncounted.keySet())",
                    "replicas.quorum().vouchedBy(uncounted.size())"),
            new Mutant(
                    "one-reply-believed",
                    "client/ReplyTally",
                    "quorum.vouchedBy(candidate.votes)",
                    "candidate.votes > 0"),
            new Mutant(
                    "one-late-reply-believed",
                    "client/ParkedCalls",
                    "replicas.quorum().vouchedBy(agreeing.size())",
                    "true"),
            new Mutant(
                    "idle-timer-never-fires",
                    "ordering/proposals/EmptyBatchTimer",
                    "timerMillis > ledger.agreedMillis()",
                    "false"),
            new Mutant(
                    "one-expiry-believed",
                    "client/ClientSession",
                    "replicas.quorum().vouchedBy(saidExpired.size())",
                    "true"),
            new Mutant(
                    "leader-may-forge",
                    "ordering/proposals/ProposalRules",
                    "!batch.bundles().stream().allMatch(bundle -> isAuthentic(bundle, ledger))",
                    "false"),
            new Mutant(
                    "bundle-may-repeat",
                    "ledger/BatchRules",
                    "requests.number() != next.getOrDefault(",
                    "requests.number() > next.getOrDefault("),
            new Mutant(
                    "session-of-anyone",
                    "ordering/admission/ClientAdmission",
                    "!session.identity().equals(caller.identity())",
                    "false"),
            new Mutant("clock-unchecked", "ordering/proposals/ProposalRules", "misdated != null", "false"),
            new Mutant("censorship-unnoticed", "ordering/pending/PendingBundles", "return overdue;", "return false;"),
            new Mutant(
                    "one-stop-deposes",
                    "ordering/leaderchange/LeaderChange",
                    "view.quorum().outnumbersFaults(stops.size())",
                    "true"),
            new Mutant("view-unproven", "protocol/vote/ViewChain", "!signatures.proves(current, proof)", "false"),
            new Mutant(
                    "anyone-changes-members",
                    "ordering/pending/BundleAuthenticator",
                    "host.keys().authority().vouchesFor(IdentityKeyUpdate.ADMINISTRATOR, change.certificate(), message, signature)",
                    "true"),
            new Mutant(
                    "invalid-change-ordered",
                    "protocol/batch/ReconfigurationBundle",
                    "&& amendment.objection(current) == null",
                    ""),
            new Mutant(
                    "learner-counts",
                    "protocol/vote/VoteSignatures",
                    "= view.member(vote.voter())",
                    "= view.listed(vote.voter())"),
            Mutant.wide("any-three-of-five", "membership/Quorum", "heavy.isEmpty() ? 1 : f;", "heavyWeight();"),
            Mutant.wide("weight-one-too-low", "membership/Quorum", "(2 * (f + spares()) + 1)", "2 * (f + spares())"),
            Mutant.wide(
                    "proof-by-heads",
                    "protocol/vote/VoteSignatures",
                    "view.quorum().reachedBy(voters)",
                    "voters.size() >= view.quorum().fewest()"),
            Mutant.wide(
                    "stops-by-heads",
                    "ordering/leaderchange/LeaderChange",
                    "view.quorum().reachedBy(stops.keySet())",
                    "stops.size() >= view.quorum().fewest()"),
            Mutant.wide(
                    "client-by-heads",
                    "client/ReplyTally",
                    "quorum.reachedByWeight(candidate.weight)",
                    "candidate.votes >= quorum.fewest()"),
            Mutant.wide(
                    "heavy-vouches-alone",
                    "client/ReplyTally",
                    "quorum.vouchedBy(candidate.votes)",
                    "quorum.vouchedBy(candidate.weight)"),
            Mutant.wide(
                    "weights-outlive-n",
                    "membership/View",
                    "&& changed.ids().equals(ids())",
                    "&& changed.ids().containsAll(heavy)"),
            Mutant.wide("invalid-weights-ordered", "membership/ViewAmendment", "next.flawOfWeights()", "null"),
            Mutant.wide(
                    "tentative-before-sync",
                    "ordering/consensus/Consensus",
                    "unsentAccepts.add(new UnsentAccept(lock, ticket));",
                    "unsentAccepts.add(new UnsentAccept(lock, ticket)); accepted = unsentAccepts.getLast().subject();"),
            Mutant.wide(
                    "tentative-of-any-batch",
                    "execution/EarlyExecution",
                    "|| !accepted.digest().equals(early.batch().digest())",
                    ""),
            Mutant.wide(
                    "tentative-on-f-plus-one",
                    "client/InFlightBundle",
                    "ReplyTally.ofQuorum(",
                    "ReplyTally.ofVouchers("),
            Mutant.wide(
                    "tentative-any-regency",
                    "client/InFlightBundle",
                    "reply.content(), reply.accept())",
                    "reply.content(), new io.quorate.protocol.vote.VoteSubject(reply.accept().kind(), view.number(), 0, 0, reply.accept().digest()))"),
            new Mutant(
                    "lagging-replica-serves",
                    "execution/replies/QuorumFreshness",
                    "answer.reached() <= state.instance()",
                    "true"),
            new Mutant(
                    "confirmed-by-anyone",
                    "execution/replies/QuorumFreshness",
                    "state.view().quorum().reachedBy(counted)",
                    "true"),
            new Mutant(
                    "evidence-unproven",
                    "ordering/suspicion/EquivocationProofs",
                    "!claim.isProven(view, signatures)",
                    "false"),
            new Mutant(
                    "votes-kept-unbounded",
                    "ordering/consensus/VoteCollector",
                    "|| number > instance + INSTANCES_AHEAD",
                    ""),
            Mutant.attacked(
                    "claims-stop-timers",
                    "ordering/suspicion/LeaderMonitor",
                    "Math.min(complainAt, vouchedDecided)",
                    "vouchedDecided"),
            Mutant.attacked(
                    "fetches-never-inlined",
                    "ordering/proposals/InliningPolicy",
                    "last != null && isInlining(last, nowMillis)",
                    "false"),
            Mutant.attacked(
                    "answers-to-peers-free", "accounting/PeerAccount", "bytes <= INCLUDED_ANSWER_BYTES", "bytes >= 0"),
            Mutant.attacked(
                    "repeated-results-free",
                    "execution/replies/ClientResponder",
                    "account.onSentAgain(reply(outcome, whole));",
                    "reply(outcome, whole);"),
            Mutant.attacked(
                    "snapshots-by-identity",
                    "execution/state/ReplicatedStateMachine",
                    "state.ledger.agreedHeap() == null",
                    "true"),
            Mutant.attacked(
                    "execution-time-free",
                    "accounting/IdentityAccount",
                    "(double) Math.max(0, now - runningSinceMillis)",
                    "0"),
            Mutant.attacked(
                    "idlest-loses-results",
                    "execution/results/UnacknowledgedResults",
                    "dropFromLargest(Math.max(poolBytes / 2, poolBytes - runningBytes));",
                    "for (Iterator<SessionResults> idlest = sessions.values().iterator(); resultBytes > poolBytes; ) shrink(idlest.next(), 0);"),
            Mutant.attacked("votes-outlive-keys", "ordering/consensus/VoteCollector", "forgetAllBut(inView);", ""));

    private Mutants() {}
}
