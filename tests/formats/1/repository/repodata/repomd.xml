<?xml version="1.0" encoding="UTF-8"?>
<repomd xmlns="http://linux.duke.edu/metadata/repo" xmlns:rpm="http://linux.duke.edu/metadata/rpm">
  <revision>1577836800</revision>
  <data type="primary">
    <checksum type="sha256">e77fa55b9668d1bec129060ac8c824b34f67b2facbe65498b0c45a830bca5905</checksum>
    <open-checksum type="sha256">6f61044d28bc2e81a0b93ceb418d4248a151ccaf25ea6246f48c6b5ff72e1c6a</open-checksum>
    <location href="repodata/e77fa55b9668d1bec129060ac8c824b34f67b2facbe65498b0c45a830bca5905-primary.xml.gz"/>
    <timestamp>1577836800</timestamp>
    <size>750</size>
    <open-size>2587</open-size>
  </data>
  <data type="filelists">
    <checksum type="sha256">c927e2e494438dc512d13e36cf54db6e590f34bbecc7211143ddb6d49128113b</checksum>
    <open-checksum type="sha256">77e0ad9217544d12a8a82500218dfd3af1465ec2fa938b0df83456a9297ea539</open-checksum>
    <location href="repodata/c927e2e494438dc512d13e36cf54db6e590f34bbecc7211143ddb6d49128113b-filelists.xml.gz"/>
    <timestamp>1577836800</timestamp>
    <size>419</size>
    <open-size>1016</open-size>
  </data>
  <data type="other">
    <checksum type="sha256">9cdeee968990ee946e8865cac207cbd02fc97454d4e4524275b812bad33a9229</checksum>
    <open-checksum type="sha256">197a93030715ed9b4550c5ab170f22fe8734143b71d4694afc034ca46185644f</open-checksum>
    <location href="repodata/9cdeee968990ee946e8865cac207cbd02fc97454d4e4524275b812bad33a9229-other.xml.gz"/>
    <timestamp>1577836800</timestamp>
    <size>295</size>
    <open-size>488</open-size>
  </data>
</repomd>
