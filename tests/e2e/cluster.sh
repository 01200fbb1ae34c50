#!/bin/sh
# usage: cluster.sh FOLDER
# Starts munged, slurmctld and two slurmd, prints "ready", and ends when its input does.
# It is for the root of new network, mount, host name and PID namespaces.
set -eu
state=$1
export SLURM_CONF="$state/slurm.conf" PATH="$PATH:/usr/sbin"
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm's getaddrinfo finds nothing with 127.0.0.1 alone
mount -t tmpfs run /run
mkdir "$state/n1" "$state/n2"

cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost
AuthInfo=socket=$state/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
MailProg=/bin/true
KillWait=1
StateSaveLocation=$state
SlurmdSpoolDir=$state/%n
SlurmdPidFile=$state/%n.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/%n.log
SlurmdParameters=config_overrides
NodeName=n1 NodeHostname=localhost Port=6821 CPUs=2
NodeName=n2 NodeHostname=localhost Port=6822 CPUs=2
PartitionName=idle Nodes=ALL Default=YES State=DOWN
PartitionName=build Nodes=ALL
CONF

(umask 077 && head -c 1024 /dev/urandom >"$state/munge.key")
munged --force --key-file "$state/munge.key" --log-file "$state/munged.log" \
    --seed-file "$state/munged.seed" --socket "$state/munge.socket" --pid-file "$state/munged.pid"
slurmctld
slurmd -N n1
slurmd -N n2
until [ "$(sinfo -h -p build -o '%D %t')" = "2 idle" ]; do sleep 0.2; done
echo ready
read -r _
