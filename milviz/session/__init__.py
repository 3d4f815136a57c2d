"""Internal: an explorer without its host. Messages come in, and frames and controls go out."""

from milviz.session import _edits as edits
from milviz.session._controls import read, turned
from milviz.session._link import link_text, parse_link
from milviz.session._messages import Messenger
from milviz.session._result import RunResult, in_words
from milviz.session._scene_file import parse_scene, scene_text
from milviz.session._session import Session, new_session
from milviz.session._setup import Setup, new_setup
